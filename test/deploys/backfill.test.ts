import { expect, test } from "vitest";
import { OTHER, traffic, WINDOW } from "../feed/fixture.ts";
import { transfer } from "../support/mock-chain.ts";
import { isRange } from "../support/mock-rpc.ts";
import { describeWithPostgres } from "../support/postgres.ts";
import type { Tidemark } from "../support/tidemark.ts";
import { connect, createStage, STARTUP, type Stage, token, untilBlocked } from "./fixture.ts";

async function expectToFollowReorg({ main, expectExactRows }: Stage, tidemark: Tidemark) {
  main.mineMany(3, traffic);
  await expectExactRows(tidemark);
  main.rewindTo(main.head - 5);
  main.mineMany(6, () => [transfer(3, 4, 77n)]);
  await expectExactRows(tidemark);
}

/** A row that is written again gets another transaction id. */
const firstRowVersion = ({ column }: Stage, schema: string) =>
  column(`SELECT xmin::text FROM "${schema}".erc20_transfer ORDER BY block_number LIMIT 1`);

describeWithPostgres("tidemark backfill", () => {
  test("serves nothing, and the next start of its build, and of no other, adopts the work", async () => {
    const stage = await createStage(200);
    const backfill = await stage.launch("job", { args: ["backfill"] });
    expect(await backfill.exited).toBe(0);
    expect(backfill.output()).not.toContain("Listening");
    expect(await stage.viewed()).toEqual([]);
    const [prepared] = await stage.column("SELECT schema FROM tidemark_control.deployment");
    const version = await firstRowVersion(stage, String(prepared));

    const stranger = await stage.deploy("stranger", { sources: { token: { ...token, address: OTHER } } });
    expect(stranger.output()).not.toContain("Adopted");

    const heir = await stage.deploy("6f1c-heir");
    expect(await stage.viewed()).toEqual(["6f1c-heir"]);
    expect(await firstRowVersion(stage, "6f1c-heir")).toEqual(version);
    expect(heir.origin.calls.filter((call) => isRange(call) && call.from <= 200 - WINDOW)).toEqual([]);
    await expectToFollowReorg(stage, heir);
  });

  test("hands over while it is still running, and exits 0", async () => {
    const stage = await createStage(200);
    const backfill = await stage.launch("job", {
      args: ["backfill"],
      behaviour: {
        // The last blocks never come, so it cannot finish.
        respond: (calls) =>
          calls.some(
            ({ method, filter, to }) => method === "eth_getLogs" && (filter.blockHash || to > 200 - WINDOW),
          )
            ? "drop"
            : undefined,
      },
    });
    const prepared = async () => String(await stage.column("SELECT schema FROM tidemark_control.deployment"));
    await expect.poll(async () => firstRowVersion(stage, await prepared()), STARTUP).toHaveLength(1);
    const version = await firstRowVersion(stage, await prepared());

    const heir = await stage.deploy("heir");
    expect(await backfill.exited).toBe(0);
    expect(backfill.output()).toContain("A deploy has adopted this backfill");
    expect(await firstRowVersion(stage, "heir")).toEqual(version);
    await expectToFollowReorg(stage, heir);
  });

  test("exits 0 when it is adopted in the middle of a transaction", async () => {
    const stage = await createStage(200);
    const blocker = await connect(stage.database.url);
    const backfill = await stage.launch("", {
      args: ["backfill", "--schema", "job"],
      behaviour: { respond: (calls) => (calls.some(isRange) ? "drop" : undefined) },
    });
    await expect.poll(() => stage.column("SELECT count(*) FROM job._position"), STARTUP).toEqual(["0"]);
    await blocker.query("BEGIN; LOCK TABLE job._position IN SHARE MODE");
    backfill.origin.behaviour.respond = undefined;
    await untilBlocked(stage, "job");

    const heir = await stage.launch("heir");
    expect(await backfill.exited, backfill.output()).toBe(0);
    await blocker.query("COMMIT");
    await heir.ready();
    await stage.expectExactRows(heir);
  });
});
