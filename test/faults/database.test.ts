import { expect, test } from "vitest";
import { cleanUp } from "../support/cleanup.ts";
import { describeWithPostgres } from "../support/postgres.ts";
import { startPostgres } from "../support/postgres-server.ts";
import { atHead, expectCleanReplay, expectPromptHealthRoutes, untilHealth } from "./support/checks.ts";
import { startCommitProxy } from "./support/commit-proxy.ts";
import { setUpScene } from "./support/scene.ts";
import { stallBackfill } from "./support/stall.ts";

async function behindCommitProxy() {
  const scene = await setUpScene();
  const proxy = await startCommitProxy(scene.database.url);
  scene.env.DATABASE_URL = proxy.url;
  return { scene, proxy };
}

describeWithPostgres("an unreliable database", () => {
  test.each(["fast", "immediate"] as const)("a restart (%s), in the backfill and live", async (mode) => {
    const postgres = await startPostgres(["fsync=off"]);
    cleanUp(postgres.stop);
    const scene = await setUpScene(postgres.url());
    const stall = stallBackfill(scene.origin);
    const tidemark = await scene.start();

    async function outage(meanwhile: () => unknown) {
      postgres.shutDown(mode);
      await meanwhile();
      await tidemark.until("named the outage", async () => {
        const { status, problem } = await tidemark.json("/v1/health");
        return status === "degraded" && problem === "the database is unreachable";
      });
      await expectPromptHealthRoutes(tidemark);
      postgres.start();
      await untilHealth(tidemark, "ok");
    }

    await stall.reached(tidemark);
    await outage(stall.release);
    await atHead(tidemark, scene);
    // The writer is still at work on these when the server goes.
    await scene.trade(10);
    await outage(() => scene.trade(10));
    await expectCleanReplay(tidemark, scene);
  });

  test("connections break at COMMIT, in the backfill and live, and at BEGIN", async () => {
    const { scene, proxy } = await behindCommitProxy();
    const lost = proxy.cutNextCommit("lost");
    const tidemark = await scene.start();
    await lost;
    await proxy.cutNextCommit("unconfirmed");
    await atHead(tidemark, scene);

    for (const cut of ["lost", "unconfirmed"] as const) {
      await Promise.all([proxy.cutNextCommit(cut), scene.trade(5)]);
      await atHead(tidemark, scene);
    }
    // More than the pool holds.
    proxy.cutBegins(3);
    await scene.trade(5);
    await expect.poll(proxy.beginsToCut).toBe(0);
    await expectCleanReplay(tidemark, scene);
    await untilHealth(tidemark, "ok");
  });

  test("SIGKILL in the middle of a batch, in the backfill and live", async () => {
    const { scene, proxy } = await behindCommitProxy();
    const folder = scene.project();
    const stall = stallBackfill(scene.origin);
    let tidemark = await scene.start(folder);
    const killAtCommit = () => proxy.cutNextCommit("lost", () => tidemark.stop("SIGKILL"));
    await stall.reached(tidemark);
    await Promise.all([killAtCommit(), stall.release()]);
    expect(tidemark.child.signalCode).toBe("SIGKILL");

    tidemark = await scene.start(folder);
    await atHead(tidemark, scene);
    await Promise.all([killAtCommit(), scene.trade(10)]);
    await expectCleanReplay(await scene.start(folder), scene);
  });
});
