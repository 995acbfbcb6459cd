import { expect, test } from "vitest";
import { OTHER, traffic } from "../feed/fixture.ts";
import { createFolder, writeFiles } from "../support/folder.ts";
import { MockChain } from "../support/mock-chain.ts";
import { serveChain } from "../support/mock-rpc.ts";
import { describeWithPostgres } from "../support/postgres.ts";
import { startTidemark } from "../support/tidemark.ts";
import { createStage, declarationOf, freeze, stallWriter, token } from "./fixture.ts";

describeWithPostgres("an older deployment", () => {
  test("does not take the views on a restart, but does once their owner stays dead", async () => {
    const { deploy, viewed, ageHeartbeat } = await createStage();
    await (await deploy("older")).stop();
    await (await deploy("newer")).stop("SIGKILL");
    // However slow the restart, the owner's death is still fresh.
    await ageHeartbeat("newer", "-1 hour");
    const older = await deploy("older");
    expect(await viewed()).toEqual(["newer"]);
    expect((await older.json("/v1/health")).deployment.holds_views).toBe(false);

    await ageHeartbeat("newer");
    await expect.poll(viewed).toEqual(["older"]);
    await deploy("newer");
    expect(await viewed()).toEqual(["newer"]);
  });

  test("gets the views from rollback when it runs, and from --promote when it does not", async () => {
    const { deploy, viewed, command } = await createStage();
    await deploy("older");
    expect(await command("rollback")).toEqual({
      code: 1,
      output: expect.stringContaining("no earlier deployment"),
    });
    const newer = await deploy("newer");

    expect(await command("rollback")).toMatchObject({ code: 0 });
    expect(await viewed()).toEqual(["older"]);
    await expect.poll(async () => (await newer.json("/v1/health")).deployment.holds_views).toBe(false);

    await newer.stop();
    expect(await command("rollback")).toEqual({
      code: 1,
      output: expect.stringContaining("--schema newer --promote"),
    });
    await deploy("elsewhere", { args: ["start", "--schema", "newer", "--promote"] });
    expect(await viewed()).toEqual(["newer"]);
  });

  test("that is frozen in a transaction cannot keep the views from a newer one", async () => {
    const stage = await createStage();
    const older = await stage.deploy("older");
    const release = await stallWriter(stage, "older");
    freeze(older);
    await release();
    await stage.ageHeartbeat("older");

    await stage.deploy("newer");
    expect(await stage.viewed()).toEqual(["newer"]);
    older.child.kill("SIGCONT");
    await stage.expectExactRows(older);
  });
});

test("on the embedded database, an earlier declaration gets the views back at once", async () => {
  const origin = await serveChain(new MockChain().mineMany(20, traffic));
  const folder = createFolder();
  for (const [address, transfers] of [
    [token.address, 40],
    [OTHER, 20],
    [token.address, 40],
  ] as const) {
    writeFiles(folder, { "indexer.yaml": declarationOf(origin.url, { token: { ...token, address } }) });
    const tidemark = await startTidemark(folder);
    await tidemark.ready();
    expect((await tidemark.json("/v1/health")).deployment.holds_views).toBe(true);
    expect(await tidemark.rows("erc20_transfer")).toHaveLength(transfers);
    expect(await tidemark.stop()).toBe(0);
  }
});
