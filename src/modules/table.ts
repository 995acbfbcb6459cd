import type { Hex } from "viem";
import { camelCase, snakeCase } from "./names.ts";

/** What a handler writes to a column of each kind. */
type Values = { int: number; bigint: bigint; hex: Hex; text: string; boolean: boolean; json: unknown };

export type ColumnKind = keyof Values;
export type Columns = Record<string, ColumnKind>;
export type Row<C extends Columns> = { [Field in keyof C]: Values[C[Field]] };

/** `field` is the name in handlers, REST and GraphQL; `name` is the one in SQL. */
export type Column = { field: string; name: string; kind: ColumnKind };

type TableShape = {
  name: string;
  field: string;
  columns: Column[];
  /** The primary key, which is also the default order of the rows. */
  key: Column[];
  /** Each has an index on itself and then the key, so a filter on it is paged without a sort. */
  indexed: Column[];
};

/** One row per event, written once. */
export type HistoryTable<C extends Columns = Columns> = TableShape & {
  role: "history";
  kind: string;
  own: C;
};

/** One row per chain and key, changed as events arrive. */
export type StateTable<Key extends Columns = Columns, C extends Columns = Columns> = TableShape & {
  role: "state";
  identity: Key;
  own: C;
};

export type Table = HistoryTable | StateTable;

export const historyTables = (tables: Table[]): HistoryTable[] =>
  tables.filter((table) => table.role === "history");

export const EVENT_COLUMNS = {
  id: "text",
  chainId: "int",
  blockNumber: "int",
  logIndex: "int",
  blockHash: "hex",
  timestamp: "int",
  txHash: "hex",
  address: "hex",
  source: "text",
} as const satisfies Columns;

/** Ponder's limit for a table's name, and Postgres's for a column's. */
export const MAX_TABLE_NAME = 45;
export const MAX_COLUMN_NAME = 63;

/** Fields that a table cannot use: Ponder's, Postgres's, and the parameters of the REST route. */
export const RESERVED_FIELDS: readonly string[] = [
  ...["operation", "operationId", "checkpoint"],
  ...["tableoid", "xmin", "cmin", "xmax", "cmax", "ctid"],
  ...["limit", "cursor", "orderBy", "orderDirection"],
  // The name of a member of Object.prototype breaks code that holds rows as objects.
  ...["constructor", "toString", "toLocaleString", "valueOf", "hasOwnProperty", "isPrototypeOf"],
  "propertyIsEnumerable",
];

function shape(name: string, columns: Columns, key: string[], indexed: readonly string[]): TableShape {
  const all = Object.entries(columns).map(([field, kind]) => ({ field, name: snakeCase(field), kind }));
  const pick = (fields: readonly string[]): Column[] =>
    fields.flatMap((field) => all.filter((column) => column.field === field));
  return { name, field: camelCase(name), columns: all, key: pick(key), indexed: pick(indexed) };
}

/** `kind` names the event to consumers, such as `erc20.transfer`. */
export function historyTable<const C extends Columns>(
  name: string,
  { kind, columns, indexed = [] }: { kind: string; columns: C; indexed?: readonly (keyof C & string)[] },
): HistoryTable<C> {
  const key = ["chainId", "blockNumber", "logIndex", "source"];
  const table = shape(name, { ...EVENT_COLUMNS, ...columns }, key, [
    ...new Set(["timestamp", "txHash", "address", ...indexed]),
  ]);
  return { ...table, role: "history", kind, own: columns };
}

export function stateTable<const Key extends Columns, const C extends Columns>(
  name: string,
  { key, columns, indexed = [] }: { key: Key; columns: C; indexed?: readonly (keyof (Key & C) & string)[] },
): StateTable<Key, C> {
  const table = shape(
    name,
    { chainId: "int", ...key, ...columns },
    ["chainId", ...Object.keys(key)],
    indexed,
  );
  return { ...table, role: "state", identity: key, own: columns };
}
