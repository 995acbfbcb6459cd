import { identifier, type Sql } from "../../database/database.ts";
import type { Catalogue } from "../../modules/catalogue.ts";
import type { Column, Table } from "../../modules/table.ts";
import { memoize } from "../../shared/collections.ts";
import { suggest } from "../../shared/suggest.ts";
import { badRequest } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { decodeCursor, encodeCursor } from "./cursor.ts";
import { columnSql, type Where, whereSql } from "./filters.ts";
import { createParameters, type Parameters } from "./values.ts";

export type PageRequest = {
  where?: Where;
  orderBy?: string;
  orderDirection?: string;
  limit?: number;
  after?: string;
  before?: string;
};

export type Page = {
  items: Record<string, unknown>[];
  cursorOf(row: Record<string, unknown>): string;
  pageInfo: {
    hasNextPage: boolean;
    hasPreviousPage: boolean;
    startCursor: string | null;
    endCursor: string | null;
  };
};

/** The one place where REST and GraphQL requests become SQL. */
export type TableReader = {
  page(table: Table, request: PageRequest): Promise<Page>;
  count(table: Table, where?: Where): Promise<number>;
};

export const sortableColumns = ({ columns }: Table): Column[] =>
  columns.filter(({ kind }) => kind !== "json");

/** Both drivers give a float8 as a number, and text keeps every digit of a uint256. */
function outputSql(column: Column): string {
  const cast = { int: "::float8", bigint: "::text" }[column.kind as string] ?? "";
  return `${columnSql(column)}${cast} AS ${identifier(column.field)}`;
}

/** The key ends every order, so that no two rows tie and a page boundary is exact. */
function orderOf(table: Table, orderBy: string | undefined): Column[] {
  if (orderBy === undefined) return table.key;
  const sortable = sortableColumns(table);
  const first = sortable.find(({ field }) => field === orderBy);
  if (first) return [...new Set([first, ...table.key])];
  const fix = suggest(
    orderBy.slice(0, 80),
    sortable.map(({ field }) => field),
  );
  throw badRequest(`${table.name} cannot be ordered by "${orderBy.slice(0, 80)}". ${fix}`);
}

/** `schema` is undefined when the connection's search path already leads to the tables. */
export function createTableReader(
  catalogue: Catalogue,
  read: Sql["query"],
  schema: string | undefined,
): TableReader {
  const chainsOf = memoize((table: Table) => [
    ...new Set(
      catalogue.sources.filter(({ tables }) => tables.includes(table)).map(({ chainId }) => chainId),
    ),
  ]);

  // Keys start with the chain, so naming it lets them serve a filter or an order on what follows.
  const fromSql = (table: Table, where: Where, parameters: Parameters): string =>
    `FROM ${identifier(...(schema ? [schema] : []), table.name)} AS t
     WHERE t.chain_id IN (${chainsOf(table)}) AND ${whereSql(table, where, parameters)}`;

  return {
    async page(
      table,
      { where = {}, orderBy, orderDirection = "asc", limit = LIMITS.defaultPageSize, after, before },
    ) {
      if (!(Number.isInteger(limit) && limit >= 1 && limit <= LIMITS.pageSize)) {
        throw badRequest(`limit must be a whole number from 1 to ${LIMITS.pageSize}.`);
      }
      const direction = orderDirection.toLowerCase();
      if (direction !== "asc" && direction !== "desc")
        throw badRequest("orderDirection must be asc or desc.");
      if (after && before) throw badRequest("Give either after or before.");

      const order = orderOf(table, orderBy);
      const orderName = `${table.name} ${order[0]?.field} ${direction}`;
      const cursor = after || before;
      const isAscending = (direction === "asc") !== Boolean(before);
      // With one chain its id sorts nothing, and would keep the comparison below from using an index.
      const varying = order.filter(({ field }) => field !== "chainId" || chainsOf(table).length > 1);

      const parameters = createParameters();
      let sql = `SELECT ${table.columns.map(outputSql)} ${fromSql(table, where, parameters)}`;
      if (cursor) {
        const place = decodeCursor(orderName, order, cursor);
        const values = varying.map((column) => parameters.add(place.get(column) as string, column.kind));
        sql += ` AND (${varying.map(columnSql)}) ${isAscending ? ">" : "<"} (${values})`;
      }
      sql += ` ORDER BY ${order.map((column) => `${columnSql(column)} ${isAscending ? "ASC" : "DESC"}`)} LIMIT ${limit + 1}`;

      const rows = await read(sql, parameters.values);
      const hasMore = rows.length > limit;
      const items = before ? rows.slice(0, limit).reverse() : rows.slice(0, limit);
      const cursorOf = (row?: Record<string, unknown>): string | null =>
        row ? encodeCursor(orderName, order, row) : null;
      return {
        items,
        cursorOf: (row) => encodeCursor(orderName, order, row),
        pageInfo: {
          hasNextPage: before ? true : hasMore,
          hasPreviousPage: before ? hasMore : Boolean(after),
          startCursor: cursorOf(items[0]),
          endCursor: cursorOf(items.at(-1)),
        },
      };
    },

    async count(table, where = {}) {
      const parameters = createParameters();
      const sql = `SELECT count(*)::float8 AS count ${fromSql(table, where, parameters)}`;
      const [row] = await read<{ count: number }>(sql, parameters.values);
      return row?.count ?? 0;
    },
  };
}
