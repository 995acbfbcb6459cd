import { expect, test } from "vitest";
import { Consumer } from "../support/consumer.ts";
import { hashOf } from "../support/mock-chain.ts";
import { describeWithPostgres } from "../support/postgres.ts";
import {
  atHead,
  expectCleanReplay,
  expectPromptHealthRoutes,
  readTables,
  untilHealth,
} from "./support/checks.ts";
import type { Faults, Mishap } from "./support/rpc-proxy.ts";
import { setUpScene } from "./support/scene.ts";
import { refuseWideRanges } from "./support/stall.ts";

/** Spoils about one request in six, until `mishaps` is used up. */
function atRandom(seed: string, mishaps: (Mishap | "error")[]): Faults {
  let draws = 0;
  const isUnlucky = () => BigInt(hashOf(seed, draws++)) % 6n === 0n;
  return {
    respond(calls) {
      // The timeout of a bulk request is too long to sit through.
      const isBulk = calls.length > 1 || calls[0]?.method === "eth_getLogs";
      if (mishaps[0] === "error" || (mishaps[0] === "hang" && isBulk) || !isUnlucky()) return undefined;
      return mishaps.shift() as Mishap | undefined;
    },
    answer(call) {
      if (mishaps[0] !== "error" || !isUnlucky()) return refuseWideRanges(call);
      mishaps.shift();
      throw new Error("internal error");
    },
  };
}

describeWithPostgres("an unreliable RPC", () => {
  test("errors, 429s, dropped connections and hangs lose nothing", async () => {
    const scene = await setUpScene();
    const first: (Mishap | "error")[] = [429, "error", 429, 503, "hang"];
    const second: (Mishap | "error")[] = ["error", 429, "drop", 429, "error"];
    scene.origin.faults = atRandom("first", first);
    scene.other.faults = atRandom("second", second);
    const tidemark = await scene.start(scene.project({ rpc: [scene.origin.url, scene.other.url] }));
    await tidemark.until("met every fault", async () => {
      await scene.trade(1);
      await atHead(tidemark, scene);
      return first.length + second.length === 0;
    });
    await expectCleanReplay(tidemark, scene);
  });

  test("a lagging origin, a silent WebSocket and a head that goes back remove nothing", async () => {
    const scene = await setUpScene();
    const { origin, other } = scene;
    other.faults.lag = 12;
    const tidemark = await scene.start(scene.project({ rpc: [origin.url, other.url], ws: origin.silentWs }));
    await tidemark.ready();
    await expect.poll(() => origin.sockets.size).toBe(1);
    await scene.trade(15);
    await atHead(tidemark, scene);
    const consumer = new Consumer();
    await consumer.drain(tidemark);
    const before = await readTables(tidemark);

    origin.faults.lag = 5;
    origin.calls.length = 0;
    await expect.poll(() => origin.calls.length).toBeGreaterThan(5);
    expect(await readTables(tidemark)).toEqual(before);

    await scene.trade(8);
    origin.faults.lag = 0;
    await expectCleanReplay(tidemark, scene);
    await consumer.drain(tidemark);
    expect(consumer.undos).toEqual([]);
  });

  test("an outage shows as degraded, and heals", async () => {
    const scene = await setUpScene();
    const tidemark = await scene.start(scene.project({ staleAfterSeconds: 2 }));
    await untilHealth(tidemark, "ok");
    scene.origin.faults.respond = () => "drop";
    await scene.trade(20);
    await untilHealth(tidemark, "degraded");
    await expectPromptHealthRoutes(tidemark);

    scene.origin.faults = {};
    await expectCleanReplay(tidemark, scene);
    await untilHealth(tidemark, "ok");
  });
});
