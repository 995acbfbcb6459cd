import fc from "fast-check";
import { assertValidSchema } from "graphql";
import type { AbiEvent } from "viem";
import { expect, test } from "vitest";
import { parseSignatures } from "../../src/abi/signature.ts";
import { buildGraphqlSchema } from "../../src/http/graphql/schema.ts";
import { eventTable } from "../../src/modules/abi/event-table.ts";
import { EVENT_COLUMNS, RESERVED_FIELDS } from "../../src/modules/table.ts";

const tablesOf = (abi: AbiEvent[]) => abi.map((event) => eventTable("pool", event, abi));
const COMMON = Object.keys(EVENT_COLUMNS).length;

test("columns follow the arguments' names and types", () => {
  const signature =
    "Swap(address indexed _sender, int256 amount0In, uint160 sqrtPriceX96, int24 tick, string indexed tag, string note, uint8[] ids, bool, uint256 id, uint8 operation, uint8 xmin)";
  const [table] = tablesOf(parseSignatures([signature]));
  expect(table).toMatchObject({ name: "pool_swap", field: "poolSwap", kind: "pool.swap" });
  expect(table.columns.slice(COMMON).map(({ field, name, kind }) => `${field} ${name} ${kind}`)).toEqual([
    "sender sender hex",
    "amount0In amount0_in bigint",
    "sqrtPriceX96 sqrt_price_x96 bigint",
    "tick tick int",
    "tag tag hex",
    "note note text",
    "ids ids json",
    "arg7 arg7 boolean",
    "argId arg_id bigint",
    "argOperation arg_operation int",
    "argXmin arg_xmin int",
  ]);
  expect(table.indexed.map(({ name }) => name)).toEqual(["timestamp", "tx_hash", "address", "sender", "tag"]);
});

test("overloads are told apart by selector, whatever their order", () => {
  const abi = parseSignatures([
    "Transfer(address indexed, address indexed, uint256)",
    "Transfer(address indexed, address indexed, uint256 indexed)",
    "Transfer(address indexed, address indexed, uint256, bytes)",
  ]);
  const names = ["pool_transfer_ddf252ad_2", "pool_transfer_ddf252ad_3", "pool_transfer_e19260af"];
  expect(tablesOf(abi).map(({ name }) => name)).toEqual(names);
  expect(tablesOf(abi.toReversed()).map(({ name }) => name)).toEqual(names.toReversed());
});

test("any names give distinct tables and columns that Postgres, Ponder and GraphQL take", () => {
  const piece = fc.constantFrom(
    "a",
    "A",
    "_",
    "$",
    "1",
    "s",
    "Page",
    "Filter",
    "arg",
    "id",
    "2",
    "checkpoint",
    "tx_hash",
    "aB".repeat(25),
    "x".repeat(60),
  );
  const name = fc.array(piece, { maxLength: 3 }).map((pieces) => pieces.join(""));
  const event = fc.record({
    name: name.map((text) => `E${text}`),
    inputs: fc.array(name.map((name) => ({ name, type: "uint8" }))),
  });
  fc.assert(
    fc.property(fc.uniqueArray(event, { minLength: 1, selector: ({ name }) => name }), (events) => {
      const tables = tablesOf(events.map((item) => ({ type: "event", ...item })));
      expect(new Set(tables.map(({ name }) => name)).size).toBe(events.length);
      for (const [index, { name, columns }] of tables.entries()) {
        expect(name).toMatch(/^[a-z][a-z\d_]{0,44}$/);
        expect(new Set(columns.map(({ name }) => name)).size).toBe(COMMON + events[index].inputs.length);
        for (const column of columns) expect(column.name).toMatch(/^[a-z][a-z\d_]{0,62}$/);
        expect(columns.filter(({ field }) => RESERVED_FIELDS.includes(field))).toEqual([]);
      }
      const schema = buildGraphqlSchema(tables);
      assertValidSchema(schema);
      expect(Object.keys(schema.getQueryType()?.getFields() ?? {})).toHaveLength(tables.length * 2);
    }),
    { numRuns: 200 },
  );
});
