import { zeroHash } from "viem";
import { identifier } from "../../database/database.ts";
import type { Column, ColumnKind, Table } from "../../modules/table.ts";
import { memoize } from "../../shared/collections.ts";
import { suggest } from "../../shared/suggest.ts";
import { badRequest } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { type Parameters, toParameter } from "./values.ts";

type Operator = {
  suffix: string;
  kinds: ColumnKind[];
  isList?: true;
  sql(column: string, value: string): string;
};

/** REST and GraphQL share these, under the same names: `from`, `value_gte`, `to_in`. */
export type Filter = { name: string; column: Column; operator: Operator };

/** Filter names and their values, with `AND` and `OR` holding lists of the same. */
export type Where = Record<string, unknown>;

const NUMBERS: ColumnKind[] = ["int", "bigint"];
const SCALARS: ColumnKind[] = [...NUMBERS, "hex", "text", "boolean"];

const OPERATORS: Operator[] = [
  { suffix: "", kinds: SCALARS, sql: (column, value) => `${column} = ${value}` },
  { suffix: "_not", kinds: SCALARS, sql: (column, value) => `${column} <> ${value}` },
  { suffix: "_in", kinds: SCALARS, isList: true, sql: (column, list) => `${column} = ANY(${list})` },
  { suffix: "_not_in", kinds: SCALARS, isList: true, sql: (column, list) => `${column} <> ALL(${list})` },
  { suffix: "_gt", kinds: NUMBERS, sql: (column, value) => `${column} > ${value}` },
  { suffix: "_gte", kinds: NUMBERS, sql: (column, value) => `${column} >= ${value}` },
  { suffix: "_lt", kinds: NUMBERS, sql: (column, value) => `${column} < ${value}` },
  { suffix: "_lte", kinds: NUMBERS, sql: (column, value) => `${column} <= ${value}` },
  { suffix: "_contains", kinds: ["text"], sql: (column, value) => `strpos(${column}, ${value}) > 0` },
  { suffix: "_starts_with", kinds: ["text"], sql: (column, value) => `starts_with(${column}, ${value})` },
];

export const filtersOf: (table: Table) => Map<string, Filter> = memoize(({ columns }) => {
  const filters = columns.flatMap((column) =>
    OPERATORS.filter(({ kinds }) => kinds.includes(column.kind)).map((operator) => ({
      name: column.field + operator.suffix,
      column,
      operator,
    })),
  );
  return new Map(filters.map((filter) => [filter.name, filter]));
});

export function findFilter(table: Table, name: string): Filter {
  const filter = filtersOf(table).get(name);
  if (filter) return filter;
  const choices = [...filtersOf(table).keys()];
  const fix = suggest(name.slice(0, 80), choices, "The filters are listed in /openapi.json.");
  throw badRequest(`${table.name} has no filter "${name.slice(0, 80)}". ${fix}`);
}

/** The column, named through the table's alias so that an output of the same name cannot shadow it. */
export const columnSql = ({ name }: Column): string => identifier("t", name);

function conditionSql(table: Table, name: string, value: unknown, parameters: Parameters): string {
  const { column, operator } = findFilter(table, name);
  const given = operator.isList ? [value].flat() : [value];
  if (given.length > LIMITS.listLength)
    throw badRequest(`${name} takes at most ${LIMITS.listLength} values.`);
  const isId = table.role === "history" && (name === "id" || name === "id_in");
  const values = given.map((item) =>
    toParameter(column, isId && typeof item === "string" ? item.toLowerCase() : item),
  );
  const sql = operator.sql(
    columnSql(column),
    parameters.add(operator.isList ? values : String(values[0]), column.kind),
  );
  if (!isId) return sql;
  // An id holds its transaction's hash, so that index serves and none is kept on the id.
  const hashes = [zeroHash, ...values.map((id) => id.split(":")[1] ?? "")];
  return `${sql} AND t.tx_hash = ANY(${parameters.add(hashes, "hex")})`;
}

export function whereSql(table: Table, where: Where, parameters: Parameters): string {
  let conditions = 0;
  function count(): void {
    if (++conditions > LIMITS.conditions)
      throw badRequest(`A filter holds at most ${LIMITS.conditions} conditions.`);
  }

  function allOf(group: Where): string {
    const parts = Object.entries(group).map(([name, value]) => {
      count();
      if (name !== "AND" && name !== "OR") return conditionSql(table, name, value, parameters);
      if (!Array.isArray(value)) throw badRequest(`${name} takes a list of filters.`);
      return value.map(allOf).join(` ${name} `) || String(name === "AND");
    });
    return `(${parts.map((part) => `(${part})`).join(" AND ") || "true"})`;
  }
  return allOf(where);
}
