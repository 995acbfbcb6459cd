import { expect, test } from "vitest";
import { OTHER, traffic } from "../feed/fixture.ts";
import { describeWithPostgres } from "../support/postgres.ts";
import { createStage, freeze, stallWriter, token, untilLogged } from "./fixture.ts";

const WAITING = "Waiting for another process";

describeWithPostgres("a schema's one writer", () => {
  test("keeps a second out while it lives", async () => {
    const { main, deploy, launch, expectExactRows } = await createStage();
    const first = await deploy("app");
    const second = await launch("app");
    expect(await second.exited).toBe(1);
    expect(second.output()).toContain('Another process is indexing into the schema "app"');
    main.mineMany(2, traffic);
    await expectExactRows(first);
  });

  test.each(["idle", "in a transaction"])(
    "is replaced when frozen %s, and then writes nothing",
    async (when) => {
      const stage = await createStage();
      const frozen = await stage.deploy("app");
      const release = when === "idle" ? undefined : await stallWriter(stage, "app");
      freeze(frozen);
      await release?.();
      stage.main.mineMany(2, traffic);
      const heir = await stage.launch("app");
      await untilLogged(heir, WAITING);
      await stage.ageHeartbeat("app");
      await heir.ready();

      // Only the old writer is shown the next block, so any row of it would be its work.
      const { head } = stage.main;
      heir.origin.behaviour.lag = 1;
      stage.main.mineMany(1, traffic);
      frozen.child.kill("SIGCONT");
      expect(await frozen.exited).toBe(1);
      expect(frozen.output()).toContain('Another process has taken over the schema "app"');
      expect(await stage.column("SELECT max(block_number)::int FROM app.erc20_transfer")).toEqual([head]);
      heir.origin.behaviour.lag = 0;
      await stage.expectExactRows(heir);
    },
  );

  test("frees the schema on SIGTERM and on SIGKILL, but not for another declaration", async () => {
    const { main, deploy, launch, expectExactRows } = await createStage();
    const first = await deploy("app");
    const stoppedAt = Date.now();
    expect(await first.stop()).toBe(0);
    // A shutdown that hangs is cut short after 10 s, also with code 0.
    expect(Date.now() - stoppedAt).toBeLessThan(8_000);

    const second = await deploy("app");
    main.mineMany(5, traffic);
    await second.stop("SIGKILL");
    const third = await deploy("app");
    expect(second.output() + third.output()).not.toContain(WAITING);
    await untilLogged(third, "Ready in");
    // Ponder alone would wait 25 s for the dead writer.
    expect(Number(/Ready in ([\d.]+) s/.exec(third.output())?.[1])).toBeLessThan(20);
    await expectExactRows(third);
    await third.stop();

    const changed = await launch("app", { sources: { token: { ...token, address: OTHER } } });
    expect(await changed.exited).toBe(1);
    expect(changed.output()).toContain("holds another declaration's or version's tables");
  });

  test("refuses a database that holds another Ponder app's cache", async () => {
    const { database, launch, column } = await createStage();
    await database.query("CREATE SCHEMA ponder_sync");
    const refused = await launch("app");
    expect(await refused.exited).toBe(1);
    expect(refused.output()).toContain("another Ponder app");
    expect(await column("SELECT nspname FROM pg_namespace WHERE nspname ~ '^(tidemark|app)'")).toEqual([]);
  });
});
