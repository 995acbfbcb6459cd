import fc from "fast-check";
import { expect, test } from "vitest";
import { createClient } from "../../src/client/index.js";
import { Consumer, itemsOf } from "../support/consumer.ts";
import { createFolder } from "../support/folder.ts";
import { addressOf, MockChain, TOKEN, transfer } from "../support/mock-chain.ts";
import { serveChain } from "../support/mock-rpc.ts";
import { freePort } from "../support/net.ts";
import { createDatabase, describeWithPostgres } from "../support/postgres.ts";
import { startTidemark } from "../support/tidemark.ts";

const WINDOW = 10;
const FINALIZED_DEPTH = 6;
const QUIET_TOKEN = addressOf("quiet");

function seededDice(stream: number) {
  const rolls = fc.sample(fc.noBias(fc.nat()), {
    numRuns: 20_000,
    seed: (fc.readConfigureGlobal().seed ?? 0) + stream,
  });
  let next = 0;
  return (sides: number) => rolls[next++ % rolls.length] % sides;
}

async function simulate(finality: string) {
  const [roll, rollPage] = [seededDice(1), seededDice(2)];
  const traffic = () =>
    Array.from({ length: Math.max(roll(7) - 2, 0) }, () =>
      transfer(roll(5), roll(5), BigInt(roll(99)), roll(9) ? TOKEN : QUIET_TOKEN),
    );
  const chains = { a: new MockChain(1).mineMany(60, traffic), b: new MockChain(2).mineMany(60, traffic) };
  const declare = async (chain: MockChain) => ({
    id: chain.id,
    rpc: (await serveChain(chain, { finalizedDepth: FINALIZED_DEPTH })).url,
    ...{ finality, reorgWindow: WINDOW, pollIntervalMs: 50 },
  });
  const source = (chain: string, address = TOKEN) => ({ module: "erc20", chain, address });
  const folder = createFolder({
    "indexer.yaml": {
      chains: { a: await declare(chains.a), b: await declare(chains.b) },
      sources: {
        busy: source("a"),
        quiet: source("a", QUIET_TOKEN),
        other: source("b"),
        spare: source("b", QUIET_TOKEN),
      },
    },
  });
  const env = {
    DATABASE_URL: (await createDatabase()).url,
    PORT: String(await freePort()),
    DATABASE_SCHEMA: "s0",
  };
  let tidemark = await startTidemark(folder, env);
  await tidemark.ready();

  const depth = finality === "latest" ? 0 : FINALIZED_DEPTH;
  const settle = () =>
    tidemark.until("caught up", async () => {
      const status = await tidemark.json("/status");
      return Object.entries(chains).every(
        ([name, chain]) => status[name].block.hash === chain.at(chain.head - depth)?.block.hash,
      );
    });

  // One consumer never stops, across restarts too. One reads now and then, with random page sizes.
  const [eager, lazy] = [new Consumer(), new Consumer()];
  const stop = new AbortController();
  const following = (async () => {
    for await (const page of createClient({ url: tidemark.url }).follow({ limit: 7, signal: stop.signal }))
      eager.apply(page.items);
  })();

  for (let step = 1; step <= 90; step++) {
    const chain = roll(2) ? chains.a : chains.b;
    const isRestart = step % 20 === 0;
    if (isRestart) await tidemark.stop();
    const orphaned = roll(3) === 0 ? 1 + roll(FINALIZED_DEPTH - 1) : 0;
    chain.rewindTo(chain.head - orphaned);
    chain.mineMany(orphaned + roll(4), traffic);
    // Every other restart is a redeploy into a new schema.
    if (isRestart)
      tidemark = await startTidemark(folder, { ...env, DATABASE_SCHEMA: `s${Math.floor(step / 40)}` });
    if (isRestart || step % 2 === 0) await settle();
    for (let reads = rollPage(4) === 0 ? rollPage(12) : 0; reads > 0; reads--) {
      const limit = 1 + rollPage(12);
      expect((await lazy.step(tidemark, `limit=${limit}`)).items.length).toBeLessThanOrEqual(limit);
    }
  }
  await settle();
  await lazy.drain(tidemark);

  for (const chain of Object.values(chains)) {
    const expected = itemsOf(chain, chain.logs(0, chain.head - depth));
    expect(lazy.eventsOf(chain)).toEqual(expected);
    await expect.poll(() => eager.eventsOf(chain)).toEqual(expected);
  }
  stop.abort();
  await following;
  expect(tidemark.output()).not.toContain("deadlock");
  return [eager.undos.length, lazy.undos.length];
}

describeWithPostgres("two chains with random reorgs, restarts, redeploys and page sizes", () => {
  test("under latest, consumers that apply undo end equal to the canonical chains", async () => {
    expect(Math.min(...(await simulate("latest")))).toBeGreaterThan(0);
  });

  test("under finalized, they see no undo", async () => {
    expect(await simulate("finalized")).toEqual([0, 0]);
  });
});
