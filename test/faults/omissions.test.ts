import { type RpcLog, toEventSelector } from "viem";
import { expect, test } from "vitest";
import { Consumer } from "../support/consumer.ts";
import { describeWithPostgres } from "../support/postgres.ts";
import { atHead, expectCleanReplay, expectFeedEqualsChain } from "./support/checks.ts";
import { type Call, rangeOf } from "./support/rpc-proxy.ts";
import { REORG_WINDOW, setUpScene } from "./support/scene.ts";
import { asksForTransfers, refuseWideRanges } from "./support/stall.ts";

/** Leaves out the logs of these blocks. */
const omitting = (from: number, to: number) => (call: Call, result: unknown) => {
  refuseWideRanges(call);
  const isKept = ({ blockNumber }: RpcLog) => Number(blockNumber) < from || Number(blockNumber) > to;
  return rangeOf(call) && (result as RpcLog[]).filter(isKept);
};

const POOL_CREATED = toEventSelector("PoolCreated(address,address)");
const asksForPools = (call: Call) => rangeOf(call)?.topics.includes(POOL_CREATED);

function covers(call: Call, block: number) {
  const range = rangeOf(call);
  return range && range.from <= block && block <= range.to;
}

describeWithPostgres("an origin that leaves logs out", () => {
  test("is corrected by another, loudly", async () => {
    const scene = await setUpScene();
    scene.origin.faults.answer = omitting(0, Infinity);
    scene.other.faults.answer = refuseWideRanges;
    await scene.chain.mine(10);
    const tidemark = await scene.start(scene.project({ rpc: [scene.origin.url, scene.other.url] }));
    await expectCleanReplay(tidemark, scene);

    expect(tidemark.output()).toMatch(/Origins disagree on blocks \d+ to \d+: anvil rpc\[0\] gave 0 logs/);
    const { status, chains } = await tidemark.json("/v1/health");
    expect(status).toBe("degraded");
    expect(chains.anvil.origins.map(({ omissions }: { omissions: number }) => omissions > 0)).toEqual([
      true,
      false,
    ]);
  });

  test("leaves no empty range in the cache while the other origin is down", async () => {
    const scene = await setUpScene();
    // Whole replies are emptied. One hides the second pool, while those of the first pool's logs look sound.
    const hidden = (call: Call) => asksForTransfers(call) || (asksForPools(call) && covers(call, 33));
    scene.origin.faults.answer = (call) => {
      refuseWideRanges(call);
      return hidden(call) ? [] : undefined;
    };
    scene.other.faults.respond = () => 503;
    await scene.trade(10);
    await scene.chain.mine(10);
    const misled = await scene.start(scene.project({ rpc: [scene.origin.url, scene.other.url] }));
    await atHead(misled, scene);
    expect(await misled.rows("erc20_transfer")).toEqual([]);
    expect(misled.output()).toContain("No other origin could confirm");
    await misled.stop();

    scene.origin.faults = {};
    await expectCleanReplay(await scene.start(scene.project(), "--schema", "fresh"), scene);
  });

  test("alone is undone by a repair of that range, and little else is fetched again", async () => {
    const scene = await setUpScene();
    await scene.trade(12);
    // The second pool is created in block 33, so its later logs are missed too.
    const [from, to] = [26, 35];
    scene.origin.faults.answer = omitting(from, to);
    const folder = scene.project();
    const tidemark = await scene.start(folder);
    await atHead(tidemark, scene);
    const consumer = new Consumer();
    await consumer.drain(tidemark);
    expect(consumer.events.filter(({ blockNumber }) => blockNumber >= from && blockNumber <= to)).toEqual([]);
    const settled = (await scene.chain.head()) - REORG_WINDOW;

    scene.origin.faults = {};
    scene.origin.calls.length = 0;
    expect(await scene.repair(folder, "--from", `${from}`, "--to", `${to}`)).toMatchObject({ code: 0 });
    await tidemark.until("rebuilt", async () => tidemark.output().split("Ready in").length > 2);
    await expectCleanReplay(tidemark, scene);
    const settledRanges = (calls: Call[]) =>
      calls.flatMap((call) => rangeOf(call) ?? []).filter((range) => range.from <= settled);
    expect(settledRanges(scene.origin.calls.filter(asksForTransfers))).toMatchObject([{ from, to }]);
    expect(settledRanges(scene.origin.calls).filter((range) => range.from < from)).toEqual([]);
    await expectFeedEqualsChain(consumer, tidemark, scene);
    expect(consumer.undos).toMatchObject([{ afterBlock: from - 1 }]);
  });
});
