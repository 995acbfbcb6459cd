import { Hono } from "hono";
import type { Table } from "../modules/table.ts";
import { suggest } from "../shared/suggest.ts";
import { ApiError, badRequest } from "./errors.ts";
import { findFilter } from "./query/filters.ts";
import type { PageRequest, TableReader } from "./query/reader.ts";

function parseRequest(table: Table, search: URLSearchParams): PageRequest {
  const names = [...search.keys()];
  const repeated = names.find((name, index) => names.indexOf(name) !== index);
  if (repeated)
    throw badRequest(`${repeated.slice(0, 80)} is given twice. For several values, use an _in filter.`);

  const { limit, cursor, orderBy, orderDirection, ...filters } = Object.fromEntries(search);
  const where = Object.entries(filters).map(([name, value]) => [
    name,
    findFilter(table, name).operator.isList ? value.split(",") : value,
  ]);
  return {
    where: Object.fromEntries(where),
    orderBy,
    orderDirection,
    limit: limit === undefined ? undefined : Number(limit),
    after: cursor,
  };
}

export function tableRoutes(tables: Table[], reader: TableReader): Hono {
  const byName = new Map(tables.map((table) => [table.name, table]));
  const catalogue = tables.map(({ name, role, columns, key, indexed }) => ({
    name,
    role,
    columns: columns.map((column) => ({ field: column.field, column: column.name, type: column.kind })),
    key: key.map(({ field }) => field),
    indexed: indexed.map(({ field }) => field),
  }));

  return new Hono()
    .get("/", (c) => c.json({ tables: catalogue }))
    .get("/:table", async (c) => {
      const name = c.req.param("table").slice(0, 80);
      const table = byName.get(name);
      if (!table)
        throw new ApiError(
          404,
          "not_found",
          `There is no table "${name}". ${suggest(name, [...byName.keys()])}`,
        );
      const { items, pageInfo } = await reader.page(
        table,
        parseRequest(table, new URL(c.req.url).searchParams),
      );
      return c.json({ items, cursor: pageInfo.hasNextPage ? pageInfo.endCursor : null });
    });
}
