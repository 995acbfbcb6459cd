import { expect, test } from "vitest";
import { everyBlock, expectCanonical } from "../support/erc20.ts";
import { createFolder } from "../support/folder.ts";
import { MockChain, TOKEN } from "../support/mock-chain.ts";
import { isRange, serveChain } from "../support/mock-rpc.ts";
import { createDatabase, describeWithPostgres } from "../support/postgres.ts";
import { startTidemark } from "../support/tidemark.ts";

describeWithPostgres("a backfill that outlasts 30 s, after which Ponder extends it", () => {
  test("takes the new blocks in bulk, though another chain's head has stepped back, and has no now meanwhile", async () => {
    const [slow, other] = [
      new MockChain(1).mineMany(200, everyBlock()),
      new MockChain(2).mineMany(200, everyBlock()),
    ];
    let isHeld = false;
    const slowRpc = await serveChain(slow, {
      respond([call]) {
        if (isHeld || !isRange(call)) return undefined;
        isHeld = true;
        return new Response("", { status: 429, headers: { "retry-after": "31" } });
      },
    });
    const otherRpc = await serveChain(other);
    const source = (chain: string) => ({ module: "erc20", chain, address: TOKEN });
    const chains = {
      a: { id: 1, rpc: slowRpc.url, pollIntervalMs: 50 },
      b: { id: 2, rpc: otherRpc.url, pollIntervalMs: 50 },
    };
    const folder = createFolder({ "indexer.yaml": { chains, sources: { a: source("a"), b: source("b") } } });
    const tidemark = await startTidemark(folder, { DATABASE_URL: (await createDatabase()).url });

    await tidemark.indexed("b", 136);
    expect((await tidemark.json("/v1/feed?cursor=now")).error.code).toBe("starting");
    slow.mineMany(2000, everyBlock());
    otherRpc.behaviour.finalizedDepth = 3;
    await tidemark.ready();
    await expectCanonical(tidemark, slow);
    await expectCanonical(tidemark, other, other.logs(0, 197));
    expect(slowRpc.calls.filter(({ method }) => method === "eth_getBlockByNumber").length).toBeLessThan(200);
  });
});
