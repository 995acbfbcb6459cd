import { expect, test } from "vitest";
import { OTHER } from "../feed/fixture.ts";
import { describeWithPostgres } from "../support/postgres.ts";
import { createStage, STARTUP, type Stage, token, untilLogged } from "./fixture.ts";

const schemasOf = ({ column }: Stage) =>
  column("SELECT nspname FROM pg_namespace WHERE nspname !~ '^(pg_|tidemark|public|information)' ORDER BY 1");

describeWithPostgres("pruning", () => {
  test("follows each switch, and a pruned deployment that starts again leaves the views alone", async () => {
    const stage = await createStage();
    await (await stage.deploy("a")).stop();
    await (await stage.deploy("b")).stop();
    await untilLogged(await stage.deploy("c"), "Dropped the retired schema a");
    expect(await schemasOf(stage)).toEqual(["b", "c"]);

    await stage.expectExactRows(await stage.deploy("a"));
    expect(await stage.viewed()).toEqual(["c"]);
  });

  test("drops only what is retired and wholly Tidemark's", async () => {
    const stage = await createStage();
    const { database, deploy, launch, command } = stage;
    await database.query("CREATE SCHEMA borrowed");
    const [borrowed, retired] = await Promise.all([deploy("borrowed"), deploy("retired"), deploy("running")]);
    await (await deploy("previous")).stop();
    await deploy("active");
    const sources = { token: { ...token, address: OTHER } };
    const [prepared, unfinished] = await Promise.all([
      launch("", { sources, args: ["backfill", "--schema", "prepared"] }),
      launch("unfinished", { behaviour: { respond: () => "drop" } }),
    ]);
    await expect.poll(() => schemasOf(stage), STARTUP).toContain("unfinished");
    await Promise.all([prepared.exited, unfinished.stop(), borrowed.stop(), retired.stop()]);
    const all = await schemasOf(stage);

    for (const [name, create, drop] of [
      ["retired.notes", "CREATE TABLE retired.notes ()", "DROP TABLE retired.notes"],
      ["mine", "CREATE VIEW mine AS TABLE retired.erc20_balance", "DROP VIEW mine"],
      [
        "labels",
        "CREATE TABLE labels (c bigint, t text, h text, FOREIGN KEY (c, t, h) REFERENCES retired.erc20_balance)",
        "DROP TABLE labels",
      ],
    ]) {
      await database.query(create);
      expect((await command("prune")).output).toContain(
        `Kept schema retired: dropping it would also drop ${name === "labels" ? "a foreign key of labels" : name}`,
      );
      await database.query(drop);
    }

    const { output } = await command("prune", "--dry-run");
    for (const line of [
      "Would drop schema retired",
      "active: it holds the stable views",
      "previous: it is the one to roll back to",
      "running: it is running",
      "unfinished: it has not finished its backfill",
      "prepared: it is a backfill that waits for its deploy",
      "borrowed: Tidemark did not create it",
    ])
      expect(output).toContain(line);
    expect(await schemasOf(stage)).toEqual(all);

    expect(await command("prune")).toMatchObject({ code: 0 });
    expect(await schemasOf(stage)).toEqual([
      "active",
      "borrowed",
      "prepared",
      "previous",
      "running",
      "unfinished",
    ]);
  });
});
