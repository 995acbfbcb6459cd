import { buildClientSchema, getIntrospectionQuery } from "graphql";
import { describe, expect, test } from "vitest";
import { expectCanonical, transfersOf } from "../support/erc20.ts";
import { addressOf, TOKEN } from "../support/mock-chain.ts";
import { createDatabase, describeWithPostgres } from "../support/postgres.ts";
import { chain, MAX_UINT, useApi } from "./fixture.ts";

const transfers = transfersOf(chain);
type Transfer = (typeof transfers)[number];
const ids = (rows: { id: string }[]) => rows.map(({ id }) => id);

function querySuite(databaseUrl: () => Promise<string | undefined>) {
  const api = useApi(databaseUrl);

  test("rows come in chain order, with every digit, and a balance may outgrow a uint256", async () => {
    await expectCanonical(api, chain);
    expect(await api.rows("erc20_balance", `holder=${addressOf("whale")}`)).toMatchObject([
      { amount: String(MAX_UINT * 10n) },
    ]);
  });

  test.each<[string, (row: Transfer) => boolean]>([
    [`from=${addressOf(3).toUpperCase()}`, ({ from }) => from === addressOf(3)],
    [
      `to_in=${addressOf(0)},${addressOf(2)}&value_lt=5`,
      ({ to, value }) => to !== addressOf(1) && BigInt(value) < 5n,
    ],
    [`to_not_in=${addressOf(0)}&value_not=4`, ({ to, value }) => to !== addressOf(0) && value !== "4"],
    ["blockNumber_gt=10&blockNumber_lte=12", ({ blockNumber }) => blockNumber === 11 || blockNumber === 12],
    [`value_gte=${MAX_UINT}`, ({ value }) => value === String(MAX_UINT)],
    [`id=${transfers[7].id}`, ({ id }) => id === transfers[7].id],
  ])("REST filters by %s", async (filter, matches) => {
    const expected = transfers.filter(matches);
    expect(expected.length).toBeGreaterThan(0);
    expect(await api.rows("erc20_transfer", filter)).toEqual(expected);
  });

  test("a value is never read as SQL or as a pattern", async () => {
    for (const filter of [
      "source=token' OR '1'='1",
      "source_contains=%25",
      'source_in=a",token"}',
      "source_starts_with=_",
    ]) {
      expect(await api.rows("erc20_transfer", filter)).toEqual([]);
    }
    expect(await api.rows("erc20_transfer", "source_contains=oke")).toHaveLength(300);
  });

  test.each(["asc", "desc"])("paging %s by a column with ties gives each row once", async (direction) => {
    const byValue = transfers.toSorted((a, b) => Number(BigInt(a.value) - BigInt(b.value)));
    const found = [];
    for (let cursor = ""; cursor !== null; ) {
      const page = await api.json(
        `/v1/tables/erc20_transfer?orderBy=value&orderDirection=${direction}&limit=25&cursor=${cursor}`,
      );
      expect(page.items).toHaveLength(25);
      found.push(...page.items);
      cursor = page.cursor;
    }
    expect(ids(found)).toEqual(ids(direction === "asc" ? byValue : byValue.toReversed()));
  });

  test("GraphQL pages forwards and back, and counts", async () => {
    const query = `query ($after: String, $before: String) { erc20Transfers(limit: 4, after: $after, before: $before) {
      totalCount items { id } pageInfo { hasNextPage hasPreviousPage startCursor endCursor } } }`;
    const page = async (cursors: object) => (await api.graphql(query, cursors)).data.erc20Transfers;
    const first = await page({ after: null });
    const second = await page({ after: first.pageInfo.endCursor });
    expect(ids([...first.items, ...second.items])).toEqual(ids(transfers.slice(0, 8)));
    expect(second).toMatchObject({ totalCount: 300, pageInfo: { hasNextPage: true, hasPreviousPage: true } });
    expect(await page({ before: second.pageInfo.startCursor })).toEqual(first);
  });

  test("each branch of an OR keeps all of its conditions", async () => {
    const { data } = await api.graphql(`{ erc20Transfers(limit: 1000, where: { OR: [
      { from: "${addressOf(1)}", value_gt: "15" }, { blockNumber: 2, logIndex: 1 } ] }) { totalCount items { id } } }`);
    const expected = transfers.filter(
      (row) =>
        (row.from === addressOf(1) && BigInt(row.value) > 15n) ||
        (row.blockNumber === 2 && row.logIndex === 1),
    );
    expect(ids(data.erc20Transfers.items)).toEqual(ids(expected));
    expect(data.erc20Transfers.totalCount).toBe(expected.length);
  });

  test("GraphQL finds one row by its id or key", async () => {
    const last = transfers[299];
    const { data } =
      await api.graphql(`{ erc20Transfer(id: "${last.id}") { value blockNumber } none: erc20Transfer(id: "x") { id }
      erc20Balance(chainId: 999, token: "${TOKEN}", holder: "${addressOf("mint")}") { amount } }`);
    expect(data).toEqual({
      erc20Transfer: { value: last.value, blockNumber: 100 },
      none: null,
      erc20Balance: { amount: String(-MAX_UINT * 10n) },
    });
  });

  test("the standard introspection query passes the limits", async () => {
    const schema = buildClientSchema((await api.graphql(getIntrospectionQuery())).data);
    expect(Object.keys(schema.getQueryType()?.getFields() ?? {})).toContain("erc20Allowances");
  });
}

describe("queries on the embedded database", () => querySuite(async () => undefined));
describeWithPostgres("queries on Postgres", () => querySuite(async () => (await createDatabase()).url));
