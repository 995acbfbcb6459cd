import fc from "fast-check";
import { zeroHash } from "viem";
import { describe, expect, test } from "vitest";
import { everyBlock, expectCanonical, tokenProject } from "../support/erc20.ts";
import { createFolder } from "../support/folder.ts";
import { MockChain, TOKEN, transfer } from "../support/mock-chain.ts";
import { isRange, serveChain } from "../support/mock-rpc.ts";
import { createDatabase, describeWithPostgres } from "../support/postgres.ts";
import { startTidemark } from "../support/tidemark.ts";

async function start(chain: MockChain, settings: object = {}, path = "") {
  const rpc = await serveChain(chain);
  const folder = tokenProject({ rpc: rpc.url + path, ...settings });
  const tidemark = await startTidemark(folder, { DATABASE_URL: (await createDatabase()).url });
  await tidemark.ready();
  return { rpc, tidemark };
}

function twoChainSuite(databaseUrl: () => Promise<string | undefined>) {
  test("random reorgs on two chains, and a restart, end in the canonical rows", async () => {
    // The second id does not fit 32 bits.
    const chains = [new MockChain(1), new MockChain(11_297_108_109)].map((chain) =>
      chain.mineMany(40, everyBlock(2)),
    );
    const declare = async (chain: MockChain) => ({
      id: chain.id,
      rpc: (await serveChain(chain)).url,
      finality: "latest",
      reorgWindow: 8,
      pollIntervalMs: 50,
    });
    const source = (chain: string) => ({ module: "erc20", chain, address: TOKEN });
    const folder = createFolder({
      "indexer.yaml": {
        chains: { a: await declare(chains[0]), b: await declare(chains[1]) },
        sources: { a: source("a"), b: source("b") },
      },
    });
    const env = { DATABASE_URL: await databaseUrl() };
    let tidemark = await startTidemark(folder, env);
    const caughtUp = () =>
      tidemark.until("caught up", async () => {
        const { a, b } = await tidemark.json("/status");
        return [a, b].every(({ block }, i) => block.hash === chains[i].at(chains[i].head)?.block.hash);
      });

    const steps = fc.sample(fc.tuple(fc.nat(1), fc.nat(5), fc.nat(4), fc.integer({ min: 1, max: 3 })), 40);
    for (const [index, [which, depth, extra, gap]] of steps.entries()) {
      if (index % 2 === 0) await caughtUp();
      if (index === 21) await tidemark.stop();
      chains[which].rewindTo(chains[which].head - Math.min(depth, 4));
      chains[which].mineMany(depth + extra, everyBlock(gap));
      if (index === 21) tidemark = await startTidemark(folder, env);
    }
    await caughtUp();
    for (const chain of chains) await expectCanonical(tidemark, chain);
    expect(tidemark.output()).toContain("a reorg replaces");
  });
}

describe("on the embedded database", () => twoChainSuite(async () => undefined));

describeWithPostgres("on Postgres", () => {
  twoChainSuite(async () => (await createDatabase()).url);

  test("a live range that is falsely empty is caught by the bloom", async () => {
    const chain = new MockChain().mineMany(100, everyBlock());
    const { rpc, tidemark } = await start(chain);
    rpc.behaviour.answer = (call) => (isRange(call) ? [] : undefined);
    chain.mineMany(6, everyBlock(2));
    await tidemark.indexed("main", 106);
    await expectCanonical(tidemark, chain);
  });

  test("logs with a zero transaction hash take their id from the block, in backfill and live", async () => {
    const chain = new MockChain().mineMany(100, () => [
      { ...transfer(1, 2, 3n), transactionHash: zeroHash },
      transfer(2, 3, 1n),
    ]);
    const { tidemark } = await start(chain);
    const expected = chain
      .logs()
      .map(
        (log) =>
          `999:${log.logIndex === "0x0" ? log.blockHash : log.transactionHash}:${Number(log.logIndex)}`,
      );
    expect((await tidemark.rows("erc20_transfer")).map(({ id }) => id)).toEqual(expected);
    expect(await tidemark.rows("erc20_transfer", `id=${expected[0]}`)).toHaveLength(1);
  });

  test("an outage shows as stale without the URL or its key, and heals", async () => {
    const chain = new MockChain().mineMany(100, everyBlock());
    const { rpc, tidemark } = await start(chain, { staleAfterSeconds: 1 }, "/v2/s3cr3t-key-1234");
    rpc.behaviour.answer = () => {
      throw new Error(`bad key s3cr3t-key-1234 for ${rpc.url}/v2/s3cr3t-key-1234\n\u001b[31mforged line`);
    };
    chain.mineMany(3, everyBlock());
    await expect
      .poll(() => tidemark.json("/v1/health"))
      .toMatchObject({ status: "degraded", chains: { main: { stale: true } } });
    const shown = [
      tidemark.output(),
      ...(await Promise.all(
        ["/v1/health", "/status", "/metrics"].map(async (path) => (await tidemark.request(path)).text()),
      )),
    ];
    expect(shown[1]).toContain("bad key [redacted] for [redacted]");
    for (const text of ["s3cr3t", rpc.url, "\u001b"]) expect(shown.join()).not.toContain(text);

    rpc.behaviour.answer = undefined;
    await expect.poll(() => tidemark.json("/v1/health")).toMatchObject({ status: "ok", indexed_block: 103 });
    await expectCanonical(tidemark, chain);
  });

  test("a reorg past the window halts the chain and says so", async () => {
    const chain = new MockChain().mineMany(100, everyBlock());
    const { tidemark } = await start(chain, { reorgWindow: 10 });
    chain.rewindTo(80);
    chain.mineMany(30);
    await expect
      .poll(() => tidemark.json("/v1/health"))
      .toMatchObject({
        status: "degraded",
        chains: {
          main: { indexed_block: 100, halted: expect.stringContaining("tidemark repair --chain main") },
        },
      });
  });
});
