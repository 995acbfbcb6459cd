import { expect, test } from "vitest";
import { everyBlock, expectCanonical, tokenProject } from "../support/erc20.ts";
import { MockChain } from "../support/mock-chain.ts";
import { type Behaviour, serveChain } from "../support/mock-rpc.ts";
import { createDatabase, describeWithPostgres } from "../support/postgres.ts";
import { startTidemark } from "../support/tidemark.ts";

async function start(
  behaviour: Behaviour,
  settings: (rpc: { url: string; ws: string }) => object = () => ({}),
) {
  const chain = new MockChain().mineMany(200, everyBlock());
  const rpc = await serveChain(chain, behaviour);
  const folder = tokenProject({ rpc: rpc.url, ...settings(rpc) });
  return {
    chain,
    rpc,
    tidemark: await startTidemark(folder, { DATABASE_URL: (await createDatabase()).url }),
  };
}

const withoutTag = (reply: () => null): Behaviour => ({
  answer: ({ params }) => (params[0] === "finalized" ? reply() : undefined),
});
const refuse = () => {
  throw new Error("invalid block tag");
};

describeWithPostgres("finality", () => {
  test.each([
    [undefined, 30],
    ["latest", 0],
    ["confirmations", 10],
    [3, 3],
  ])("%s stays %i blocks behind", async (finality, depth) => {
    const { chain, tidemark } = await start({ finalizedDepth: 30 }, () => ({ finality }));
    await tidemark.ready();
    await expectCanonical(tidemark, chain, chain.logs(0, 200 - depth));
    chain.mineMany(5, everyBlock());
    await tidemark.indexed("main", 205 - depth);
    await expectCanonical(tidemark, chain, chain.logs(0, 205 - depth));
  });

  test.each([
    ["refuses", refuse],
    ["answers null for", () => null],
  ])("an RPC that %s the tag is an error that names the setting", async (_, reply) => {
    const { tidemark, rpc } = await start(withoutTag(reply));
    expect(await tidemark.exited).toBe(1);
    expect(tidemark.output()).toMatch(/does not serve the "finalized" tag.*chains\.main\.finality/);
    expect(rpc.calls.filter(({ method }) => method === "eth_getLogs")).toEqual([]);
  });

  test("such an RPC works with confirmations", async () => {
    const { tidemark } = await start(withoutTag(refuse), () => ({ finality: "confirmations" }));
    await tidemark.ready();
    expect((await tidemark.json("/v1/health")).indexed_block).toBe(190);
  });

  test("an RPC of another chain is refused", async () => {
    const { tidemark } = await start({}, () => ({ id: 1 }));
    expect([await tidemark.exited, tidemark.output()]).toEqual([
      1,
      expect.stringContaining("serves chain 999, but chains.main.id is 1"),
    ]);
  });
});

describeWithPostgres("WebSocket heads", () => {
  test("an announcement is followed at once, however rare the polls", async () => {
    const { chain, rpc, tidemark } = await start({}, ({ ws }) => ({ ws, pollIntervalMs: 600_000 }));
    await tidemark.ready();
    await expect.poll(() => rpc.sockets.size).toBe(1);
    chain.mineMany(1, everyBlock());
    rpc.announceHead();
    await tidemark.indexed("main", 201);
    await expectCanonical(tidemark, chain);
  });

  test("polling carries on while the socket is open and silent", async () => {
    const { chain, rpc, tidemark } = await start({}, ({ ws }) => ({ ws }));
    await tidemark.ready();
    await expect.poll(() => rpc.sockets.size).toBe(1);
    chain.mineMany(3, everyBlock());
    await tidemark.indexed("main", 203);
    await expectCanonical(tidemark, chain);
  });
});
