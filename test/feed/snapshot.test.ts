import { expect, test } from "vitest";
import { createBalances } from "../../examples/balances.js";
import { atHeadOf } from "../support/consumer.ts";
import { describeWithPostgres } from "../support/postgres.ts";
import { createWorld, OTHER, traffic } from "./fixture.ts";

async function follow() {
  const { main, deploy } = await createWorld(150);
  const tidemark = await deploy({ sources: { token: {}, other: { address: OTHER } } });
  const copy = createBalances();
  const seen: string[] = [];
  let cursor = "";

  async function step(server = tidemark) {
    const page = await server.json(`/v1/feed?snapshot=erc20_balance&limit=12&cursor=${cursor}`);
    for (const item of page.items) copy.apply(item);
    seen.push(...page.items.map(({ type }) => type));
    cursor = page.cursor;
    return page.caughtUp;
  }

  async function mine(count: number, orphaned = 0) {
    main.rewindTo(main.head - orphaned);
    main.mineMany(count, (number) => traffic(number * 3 + orphaned));
    await atHeadOf(tidemark, { main });
  }

  async function expectEqualToTable() {
    while (!(await step()));
    const nonZero = (entries: [string, bigint][]) =>
      Object.fromEntries(entries.filter(([, amount]) => amount !== 0n));
    const rows = await tidemark.rows("erc20_balance");
    expect(nonZero([...copy.amounts])).toEqual(
      nonZero(rows.map((row) => [`${row.chainId}:${row.token}:${row.holder}`, BigInt(row.amount)])),
    );
  }
  const count = (type: string) => seen.filter((each) => each === type).length;
  return { deploy, step, mine, expectEqualToTable, count };
}

describeWithPostgres("a snapshot", () => {
  test("that is paged while blocks arrive goes on into the feed with no gap and no double count", async () => {
    const { step, mine, expectEqualToTable, count } = await follow();
    let blocks = 0;
    for (; !(await step()); blocks++) await mine(1);
    expect(blocks).toBeGreaterThan(10);
    await mine(3);
    await expectEqualToTable();
    expect([count("reset"), count("event")]).toEqual([1, (blocks + 3) * 3]);
  });

  test("starts again when a reorg reaches the rows that were sent, and takes a later one as an undo", async () => {
    const { step, mine, expectEqualToTable, count } = await follow();
    await step();
    await mine(2, 2);
    await expectEqualToTable();
    expect([count("reset"), count("undo")]).toEqual([2, 0]);

    await mine(15);
    await expectEqualToTable();
    await mine(3, 3);
    await expectEqualToTable();
    expect([count("reset"), count("undo")]).toEqual([2, 1]);
  });

  test("starts again when a page comes from a deployment that lacks one of its sources", async () => {
    const { deploy, step, expectEqualToTable, count } = await follow();
    const older = await deploy();
    await step();
    await step(older);
    await expectEqualToTable();
    expect(count("reset")).toBe(2);
  });
});
