import { type AnyPgColumn, customType, index, type PgTable, primaryKey } from "drizzle-orm/pg-core";
import { SQL_TYPES, toJson } from "../../database/values.ts";
import { shortened } from "../../modules/names.ts";
import { type Column, MAX_COLUMN_NAME, type Table } from "../../modules/table.ts";

type OnchainTable = typeof import("ponder").onchainTable;

const CONVERSIONS = {
  int: { fromDriver: Number },
  bigint: { toDriver: String, fromDriver: BigInt },
  json: {
    toDriver: toJson,
    fromDriver: (value: unknown) => (typeof value === "string" ? JSON.parse(value) : value),
  },
};

function columnOf({ name, kind }: Column) {
  const conversion: object | undefined = CONVERSIONS[kind as keyof typeof CONVERSIONS];
  return customType({ dataType: () => SQL_TYPES[kind], ...conversion })(name).notNull();
}

/** The table as Ponder defines it, in the schema that is current for Ponder. */
export function toPonderTable(onchainTable: OnchainTable, table: Table): PgTable {
  const columns = Object.fromEntries(table.columns.map((column) => [column.field, columnOf(column)]));
  // No table's name has a dollar sign, so these cannot clash with one.
  const nameFor = (suffix: string): string => shortened(`${table.name}$${suffix}`, MAX_COLUMN_NAME);
  return onchainTable(table.name, columns, (built) => {
    const pick = (list: Column[]) => list.map(({ field }) => built[field]) as unknown as [AnyPgColumn];
    const indexes = table.indexed.map((column) => [
      column.field,
      index(nameFor(column.name)).on(...pick([...new Set([column, ...table.key])])),
    ]);
    return {
      $key: primaryKey({ name: nameFor("$key"), columns: pick(table.key) }),
      ...Object.fromEntries(indexes),
    };
  });
}
