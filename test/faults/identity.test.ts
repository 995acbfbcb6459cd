import type { RpcBlock } from "viem";
import { expect, test } from "vitest";
import { CACHE_SCHEMA } from "../../src/backfill/schema.ts";
import { hashOf } from "../support/mock-chain.ts";
import { describeWithPostgres } from "../support/postgres.ts";
import { atHead, expectCleanReplay } from "./support/checks.ts";
import { type Faults, startRpcProxy } from "./support/rpc-proxy.ts";
import { type Scene, setUpScene, startMarket } from "./support/scene.ts";

/** Origins for another anvil, which has the same contracts and other traffic, with what gives each away. */
async function startImpostors({ chain }: Scene) {
  const foreign = await startMarket("foreign");
  await foreign.trade(30);
  // An anvil's genesis depends on the second in which it started, so it is set here.
  const { hash: genesis } = await chain.request<RpcBlock>("eth_getBlockByNumber", "0x0", false);
  const posing = (chainId: string, hash: unknown): Faults => ({
    answer({ method, params }, result) {
      if (method === "eth_chainId") return chainId;
      return method === "eth_getBlockByNumber" && params[0] === "0x0" ? { ...Object(result), hash } : result;
    },
  });
  const kinds = [
    { faults: posing("0x1", genesis), refusal: /serves chain 1, but/ },
    { faults: posing("0x7a69", hashOf("genesis")), refusal: /its genesis block differs/ },
    { faults: posing("0x7a69", genesis), refusal: /another history/ },
  ];
  return Promise.all(
    kinds.map(async (kind) => ({
      ...kind,
      proxy: Object.assign(await startRpcProxy(foreign.chain.url), { faults: kind.faults }),
    })),
  );
}

describeWithPostgres("an origin of another chain", () => {
  test("is refused at the start, before a row is written or cached", async () => {
    const scene = await setUpScene();
    await scene.trade(30);
    for (const { proxy, refusal } of await startImpostors(scene)) {
      const folder = scene.project({ rpc: [scene.origin.url, proxy.url] });
      const tidemark = await scene.start(folder, "--schema", "refused");
      expect(await tidemark.exited).toBe(1);
      expect(tidemark.output()).toMatch(refusal);
    }
    const pinned = ["segment", "anchor", "genesis"].map((table) => `${CACHE_SCHEMA}.${table}`);
    for (const table of ["refused.erc20_transfer", ...pinned])
      expect(await scene.database.query(`SELECT * FROM ${table}`)).toEqual([]);
  });

  test("is refused when it joins late or comes back from a failure, and by the next start", async () => {
    const scene = await setUpScene();
    const impostors = await startImpostors(scene);
    for (const { proxy } of impostors) proxy.faults = { respond: () => 503 };
    const turncoats = await Promise.all(impostors.map(() => startRpcProxy(scene.chain.url)));
    const rpc = [scene.origin, ...impostors.map(({ proxy }) => proxy), ...turncoats].map(({ url }) => url);
    const tidemark = await scene.start(scene.project({ rpc }));
    const origins = async () => (await tidemark.json("/v1/health")).chains.anvil.origins;
    await atHead(tidemark, scene);

    for (const turncoat of turncoats) turncoat.faults = { respond: () => 503 };
    await expect
      .poll(async () => (await origins()).slice(4))
      .toMatchObject(turncoats.map(() => ({ error: "HTTP 503" })));
    impostors.forEach(({ proxy, faults }, index) => {
      for (const each of [proxy, turncoats[index]])
        Object.assign(each as object, { upstream: proxy.upstream, faults });
    });
    const refused = impostors.map(({ refusal }) => ({
      state: "rejected",
      error: expect.stringMatching(refusal),
    }));
    await expect.poll(origins, { timeout: 70_000 }).toMatchObject([{ state: "ok" }, ...refused, ...refused]);
    await scene.trade(12);
    await expectCleanReplay(tidemark, scene);
    expect((await tidemark.json("/v1/health")).status).toBe("degraded");
    await tidemark.stop();

    const alone = await scene.start(scene.project({ rpc: impostors[1]?.proxy.url }));
    expect(await alone.exited).toBe(1);
    expect(alone.output()).toContain("another history than the database holds");
  });
});
