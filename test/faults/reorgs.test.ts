import { test } from "vitest";
import { Consumer } from "../support/consumer.ts";
import { describeWithPostgres } from "../support/postgres.ts";
import { atHead, expectCleanReplay, expectFeedEqualsChain } from "./support/checks.ts";
import { REORG_WINDOW, setUpScene } from "./support/scene.ts";
import { stallBackfill } from "./support/stall.ts";

describeWithPostgres("reorgs inside the window", () => {
  test("one during the backfill, and one while offline", async () => {
    const scene = await setUpScene();
    let reorg = await scene.markFork();
    await scene.trade(REORG_WINDOW);
    const stall = stallBackfill(scene.origin);
    const folder = scene.project();
    let tidemark = await scene.start(folder);
    await stall.reached(tidemark);
    await reorg(REORG_WINDOW + 3);
    stall.release();
    await atHead(tidemark, scene);
    const consumer = new Consumer();
    await expectFeedEqualsChain(consumer, tidemark, scene);

    reorg = await scene.markFork();
    await scene.trade(REORG_WINDOW);
    await atHead(tidemark, scene);
    await consumer.drain(tidemark);
    await tidemark.stop();
    await reorg(REORG_WINDOW + 3);
    tidemark = await scene.start(folder);
    await expectCleanReplay(tidemark, scene);
    await expectFeedEqualsChain(consumer, tidemark, scene);
  });
});
