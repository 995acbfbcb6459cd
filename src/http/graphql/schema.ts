import {
  GraphQLBoolean,
  type GraphQLFieldConfig,
  GraphQLInputObjectType,
  GraphQLInt,
  GraphQLList,
  GraphQLNonNull,
  type GraphQLNullableType,
  GraphQLObjectType,
  GraphQLSchema,
  GraphQLString,
} from "graphql";
import type { Column, Table } from "../../modules/table.ts";
import { filtersOf, type Where } from "../query/filters.ts";
import type { Page, PageRequest, TableReader } from "../query/reader.ts";
import { SCALARS } from "./scalars.ts";

type Field = GraphQLFieldConfig<unknown, TableReader>;

const required = <T extends GraphQLNullableType>(type: T): GraphQLNonNull<T> => new GraphQLNonNull(type);

const fieldsOf = (columns: Column[]): Record<string, { type: GraphQLNonNull<(typeof SCALARS)["int"]> }> =>
  Object.fromEntries(columns.map(({ field, kind }) => [field, { type: required(SCALARS[kind]) }]));

const pageInfo = new GraphQLObjectType({
  name: "PageInfo",
  fields: {
    hasNextPage: { type: required(GraphQLBoolean) },
    hasPreviousPage: { type: required(GraphQLBoolean) },
    startCursor: { type: GraphQLString },
    endCursor: { type: GraphQLString },
  },
});

/** Hands out names. One that is taken, as when events `Swap` and `Swaps` both exist, gains an underscore. */
function createNamer(taken: string[] = []): (wanted: string) => string {
  const names = new Set(taken);
  return function claim(wanted: string): string {
    if (names.has(wanted)) return claim(`${wanted}_`);
    names.add(wanted);
    return wanted;
  };
}

function filterType(table: Table, name: string): GraphQLInputObjectType {
  const filters = [...filtersOf(table).values()].map(({ name, column, operator }) => {
    const scalar = SCALARS[column.kind];
    return [name, { type: operator.isList ? new GraphQLList(scalar) : scalar }];
  });
  const type: GraphQLInputObjectType = new GraphQLInputObjectType({
    name,
    fields: () => {
      const group = { type: new GraphQLList(required(type)) };
      return { AND: group, OR: group, ...Object.fromEntries(filters) };
    },
  });
  return type;
}

function listField(table: Table, row: GraphQLObjectType, typeName: (wanted: string) => string): Field {
  const pageType = new GraphQLObjectType({
    name: typeName(`${table.field}Page`),
    fields: {
      items: { type: required(new GraphQLList(required(row))) },
      pageInfo: { type: required(pageInfo) },
      totalCount: { type: required(GraphQLInt) },
    },
  });
  return {
    type: required(pageType),
    args: {
      where: { type: filterType(table, typeName(`${table.field}Filter`)) },
      orderBy: { type: GraphQLString },
      orderDirection: { type: GraphQLString },
      limit: { type: GraphQLInt },
      after: { type: GraphQLString },
      before: { type: GraphQLString },
    },
    resolve(_, args, reader) {
      const request: PageRequest = Object.fromEntries(
        Object.entries(args).filter(([, value]) => value !== null),
      );
      // Each query runs only if it is selected, and once however many aliases select it.
      let page: Promise<Page> | undefined;
      let count: Promise<number> | undefined;
      const readPage = (): Promise<Page> => (page ??= reader.page(table, request));
      return {
        items: async () => (await readPage()).items,
        pageInfo: async () => (await readPage()).pageInfo,
        totalCount: () => (count ??= reader.count(table, request.where)),
      };
    },
  };
}

function rowField(table: Table, row: GraphQLObjectType): Field {
  return {
    type: row,
    args: fieldsOf(
      table.role === "history" ? table.columns.filter(({ field }) => field === "id") : table.key,
    ),
    resolve: async (_, where: Where, reader) => (await reader.page(table, { where, limit: 1 })).items[0],
  };
}

/** Ponder's shape: `erc20Transfers` for a page and `erc20Transfer` for one row. The context is a TableReader. */
export function buildGraphqlSchema(tables: Table[]): GraphQLSchema {
  const typeName = createNamer(tables.map(({ field }) => field));
  const listNames = tables.map(({ field }) => `${field}s`);
  const rowName = createNamer(listNames);
  const fields = tables.flatMap((table, index) => {
    const row = new GraphQLObjectType({ name: table.field, fields: fieldsOf(table.columns) });
    return [
      [listNames[index], listField(table, row, typeName)],
      [rowName(table.field), rowField(table, row)],
    ];
  });
  return new GraphQLSchema({
    query: new GraphQLObjectType({ name: "Query", fields: Object.fromEntries(fields) }),
  });
}
