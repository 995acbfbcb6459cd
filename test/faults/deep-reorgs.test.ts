import { expect, test } from "vitest";
import { Consumer } from "../support/consumer.ts";
import { describeWithPostgres } from "../support/postgres.ts";
import type { Tidemark } from "../support/tidemark.ts";
import {
  atHead,
  expectCleanReplay,
  expectFeedEqualsChain,
  untilHalted,
  untilHealth,
} from "./support/checks.ts";
import { REORG_WINDOW, type Scene, setUpScene } from "./support/scene.ts";

const DEPTH = 3 * REORG_WINDOW;

/** Indexes blocks that the returned `reorg` replaces, and reads them from the feed. */
async function indexDoomedBlocks(scene: Scene, tidemark: Tidemark, finality = "latest") {
  await tidemark.ready();
  const replace = await scene.markFork();
  await scene.trade(DEPTH);
  await atHead(tidemark, scene, finality);
  const consumer = new Consumer();
  await consumer.drain(tidemark);
  return { consumer, reorg: () => replace(DEPTH + 3) };
}

const REPAIRED = { code: 0, output: expect.stringContaining("will be rebuilt") };

describeWithPostgres("a reorg past the window", () => {
  test.each(["latest", "finalized"])("halts under %s, until a repair", async (finality) => {
    const scene = await setUpScene();
    const folder = scene.project({ finality });
    const tidemark = await scene.start(folder);
    const { consumer, reorg } = await indexDoomedBlocks(scene, tidemark, finality);
    await reorg();
    await untilHalted(tidemark);

    expect(await scene.repair(folder)).toEqual(REPAIRED);
    await expectCleanReplay(tidemark, scene, finality);
    await untilHealth(tidemark, "ok");
    await expectFeedEqualsChain(consumer, tidemark, scene, finality);
  });

  test("halts a restart and a new schema too, and a repair applies at the next start", async () => {
    const scene = await setUpScene();
    const folder = scene.project();
    const first = await scene.start(folder);
    const { consumer, reorg } = await indexDoomedBlocks(scene, first);
    await reorg();
    await untilHalted(first);
    await first.stop();

    const [restarted, fresh] = [await scene.start(folder), await scene.start(folder, "--schema", "fresh")];
    await Promise.all([restarted, fresh].map(untilHalted));
    expect(await scene.database.query("SELECT 1 FROM fresh.erc20_transfer")).toEqual([]);
    expect(await Promise.all([restarted.stop(), fresh.stop()])).toEqual([0, 0]);

    expect(await scene.repair(folder)).toEqual(REPAIRED);
    const repaired = await scene.start(folder);
    await expectCleanReplay(repaired, scene);
    await expectFeedEqualsChain(consumer, repaired, scene);
  });

  test("is repaired when it came after a crash, which left the orphans in the tables but not in the cache", async () => {
    const scene = await setUpScene();
    const folder = scene.project();
    const crashed = await scene.start(folder);
    const { consumer, reorg } = await indexDoomedBlocks(scene, crashed);
    await crashed.stop("SIGKILL");
    await reorg();

    const tidemark = await scene.start(folder);
    await untilHalted(tidemark);
    expect(await scene.repair(folder)).toEqual(REPAIRED);
    await expectCleanReplay(tidemark, scene);
    await expectFeedEqualsChain(consumer, tidemark, scene);
  });

  test("is repaired on the embedded database", async () => {
    const scene = await setUpScene();
    scene.env.DATABASE_URL = undefined;
    const folder = scene.project();
    const halted = await scene.start(folder);
    const { consumer, reorg } = await indexDoomedBlocks(scene, halted);
    await reorg();
    await untilHalted(halted);
    await halted.stop();

    expect(await scene.repair(folder)).toEqual(REPAIRED);
    const repaired = await scene.start(folder);
    await expectCleanReplay(repaired, scene);
    await expectFeedEqualsChain(consumer, repaired, scene);
  });
});
