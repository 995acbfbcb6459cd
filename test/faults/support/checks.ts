import type { RpcBlock, RpcLog } from "viem";
import { expect } from "vitest";
import type { Consumer } from "../../support/consumer.ts";
import { createDatabase } from "../../support/postgres.ts";
import { startTidemark, type Tidemark } from "../../support/tidemark.ts";
import type { Scene } from "./scene.ts";

export async function readTables(tidemark: Tidemark): Promise<Record<string, object[]>> {
  const { tables } = await tidemark.json("/v1/tables");
  const names: string[] = tables.map(({ name }: { name: string }) => name);
  return Object.fromEntries(await Promise.all(names.map(async (name) => [name, await tidemark.rows(name)])));
}

/** By hash, since a fork has the same numbers. */
export async function atHead(tidemark: Tidemark, { chain }: Scene, tag = "latest") {
  const { hash } = await chain.request<RpcBlock>("eth_getBlockByNumber", tag, false);
  await tidemark.ready();
  await tidemark.until("reached the head", async () => {
    return (await tidemark.json("/status")).anvil.block.hash === hash;
  });
}

/** The tables of a new process in a new database, which reads anvil directly. */
export async function cleanReplay(scene: Scene, finality = "latest") {
  const folder = scene.project({ rpc: scene.chain.url, reorgWindow: 1, finality });
  const replay = await startTidemark(folder, { DATABASE_URL: (await createDatabase()).url });
  await atHead(replay, scene, finality);
  const tables = await readTables(replay);
  await replay.stop();
  expect(Object.keys(tables).filter((name) => tables[name]?.length === 0)).toEqual([]);
  return tables;
}

export async function expectCleanReplay(tidemark: Tidemark, scene: Scene, finality = "latest") {
  const [expected] = await Promise.all([cleanReplay(scene, finality), atHead(tidemark, scene, finality)]);
  expect(await readTables(tidemark)).toEqual(expected);
}

/** Every log of the market is an event of the feed. */
export async function expectFeedEqualsChain(
  consumer: Consumer,
  tidemark: Tidemark,
  { chain }: Scene,
  toBlock = "latest",
) {
  await consumer.drain(tidemark);
  const logs = await chain.request<RpcLog[]>("eth_getLogs", { fromBlock: "0x0", toBlock });
  expect(consumer.events.map(({ blockHash, logIndex }) => `${blockHash} ${logIndex}`)).toEqual(
    logs.map(({ blockHash, logIndex }) => `${blockHash} ${Number(logIndex)}`),
  );
}

export async function untilHealth(tidemark: Tidemark, status: "ok" | "degraded") {
  await tidemark.until(`was ${status}`, async () => (await tidemark.json("/v1/health")).status === status);
}

export async function untilHalted(tidemark: Tidemark) {
  await tidemark.until("halted", async () =>
    Boolean((await tidemark.json("/v1/health")).chains.anvil.halted),
  );
  expect(await tidemark.json("/v1/health")).toMatchObject({
    status: "degraded",
    chains: { anvil: { halted: expect.stringContaining("tidemark repair --chain anvil") } },
  });
  expect(tidemark.output()).toContain("indexing has halted");
}

/** Each route has three tries, so that one stall of a busy machine is not taken for a hang. */
export async function expectPromptHealthRoutes({ request }: Tidemark) {
  for (const path of ["/health", "/ready", "/status", "/v1/health"]) {
    const ask = () => request(path, { signal: AbortSignal.timeout(2_000) });
    expect([200, 503]).toContain((await ask().catch(ask).catch(ask)).status);
  }
}
