import { describe, expect, test } from "vitest";
import { everyBlock, expectCanonical, tokenProject } from "../support/erc20.ts";
import { createFolder, writeFiles } from "../support/folder.ts";
import { addressOf, MockChain, TOKEN, transfer } from "../support/mock-chain.ts";
import { type Call, isRange, serveChain } from "../support/mock-rpc.ts";
import { createDatabase, describeWithPostgres } from "../support/postgres.ts";
import { startTidemark } from "../support/tidemark.ts";

const lowestAsked = (calls: Call[]) => Math.min(...calls.filter(isRange).map(({ from }) => from));

function resumeSuite(databaseUrl: () => Promise<string | undefined>, signal: NodeJS.Signals) {
  test(`a backfill stopped by ${signal} resumes without fetching or counting anything twice`, async () => {
    const chain = new MockChain().mineMany(10_000, (number) => Array(4).fill(everyBlock()(number)[0]));
    const rpc = await serveChain(chain, {
      respond: ([call]) => (isRange(call) && call.to > 9000 ? new Response("", { status: 429 }) : undefined),
      answer(call) {
        if (isRange(call) && call.to - call.from >= 500) throw new Error("exceed maximum block range 500");
      },
    });
    const [folder, env] = [tokenProject({ rpc: rpc.url }), { DATABASE_URL: await databaseUrl() }];
    const first = await startTidemark(folder, env);
    await first.indexed("main", 6000);
    await first.until("showed progress", async () =>
      /main \d+% [\d,]+\/9,937 blocks, [\d,]+ events\/s, \d+s left/.test(first.output()),
    );
    expect((await first.request("/ready")).status).toBe(503);
    expect(await first.json("/v1/health")).toMatchObject({
      status: "degraded",
      stale: true,
      chain_head_block: 10_000,
    });
    await first.stop(signal);

    rpc.behaviour.respond = undefined;
    rpc.calls.length = 0;
    const second = await startTidemark(folder, env);
    await second.ready();
    expect(lowestAsked(rpc.calls)).toBeGreaterThanOrEqual(6000);
    await expectCanonical(second, chain);
  });

  test(`a reorg while it was down after ${signal} is rolled back`, async () => {
    const chain = new MockChain().mineMany(100, everyBlock());
    const [folder, env] = [
      tokenProject({ rpc: (await serveChain(chain)).url }),
      { DATABASE_URL: await databaseUrl() },
    ];
    const first = await startTidemark(folder, env);
    await first.ready();
    chain.mineMany(200, everyBlock());
    await first.indexed("main", 300);
    await first.stop(signal);

    chain.rewindTo(280);
    chain.mineMany(30, everyBlock(2));
    const second = await startTidemark(folder, env);
    await second.ready();
    await expectCanonical(second, chain);
  });
}

describe("on the embedded database", () => {
  resumeSuite(async () => undefined, "SIGKILL");

  test("a second process is refused", async () => {
    const folder = tokenProject({ rpc: (await serveChain(new MockChain())).url });
    await (await startTidemark(folder)).ready();
    const second = await startTidemark(folder);
    expect([await second.exited, second.output()]).toEqual([
      1,
      expect.stringContaining("Another Tidemark is using"),
    ]);
  });
});

describeWithPostgres("on Postgres", () => {
  for (const signal of ["SIGTERM", "SIGKILL"] as const)
    resumeSuite(async () => (await createDatabase()).url, signal);

  test("a redeploy fetches only what no deployment has cached, and takes over the stable views", async () => {
    const other = addressOf("other");
    const chain = new MockChain().mineMany(500, (number) => [
      transfer(1, 2, 3n),
      transfer(3, 4, BigInt(number), other),
    ]);
    const rpc = await serveChain(chain);
    const database = await createDatabase();
    const folder = createFolder();
    async function deploy(sources: Record<string, object>) {
      const declared = Object.entries(sources).map(([name, source]) => [
        name,
        { module: "erc20", chain: "main", partial: true, ...source },
      ]);
      writeFiles(folder, {
        "indexer.yaml": {
          chains: { main: { id: 999, rpc: rpc.url, pollIntervalMs: 50 } },
          sources: Object.fromEntries(declared),
        },
      });
      rpc.calls.length = 0;
      const tidemark = await startTidemark(folder, { DATABASE_URL: database.url });
      await tidemark.ready();
      return tidemark;
    }

    const first = await deploy({ token: { address: TOKEN, startBlock: 100 } });
    chain.mineMany(100, everyBlock());
    await first.indexed("main", 600);
    await first.stop();

    const second = await deploy({ token: { address: TOKEN }, other: { address: other } });
    const settled = rpc.calls.filter((call) => isRange(call) && call.from <= 600 - 64);
    expect(settled.map(({ filter, from, to }) => [filter.address, from, to])).toEqual([
      [[TOKEN, other].sort(), 0, 99],
      [[other], 100, 536],
    ]);
    await expectCanonical(second, chain);
    expect(await database.query("SELECT count(*)::int FROM tidemark.erc20_transfer")).toEqual([
      { count: 1100 },
    ]);
    await second.stop();

    const third = await deploy({ other: { address: other, startBlock: 50, endBlock: 200 } });
    expect(rpc.calls.filter(isRange)).toEqual([]);
    await expectCanonical(
      third,
      chain,
      chain.logs(50, 200).filter(({ address }) => address === other),
    );
    expect(await third.json("/v1/health")).toMatchObject({ status: "ok", indexed_block: 200, lag_blocks: 0 });
  });

  test("a schema is not resumed by another declaration", async () => {
    const env = { DATABASE_URL: (await createDatabase()).url, DATABASE_SCHEMA: "fixed" };
    const { url } = await serveChain(new MockChain().mineMany(200, everyBlock()));
    const first = await startTidemark(tokenProject({ rpc: url }), env);
    await first.ready();
    await first.stop();

    const changed = await startTidemark(tokenProject({ rpc: url }, { startBlock: 1 }), env);
    expect([await changed.exited, changed.output()]).toEqual([
      1,
      expect.stringContaining("holds another declaration's"),
    ]);
  });
});
