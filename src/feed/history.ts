import { identifier, type Sql } from "../database/database.ts";
import type { Column, HistoryTable } from "../modules/table.ts";
import { chunked, memoize } from "../shared/collections.ts";
import { HASH_DIGITS, type Mark } from "./cursor.ts";
import type { Lane } from "./places.ts";

/** `lane` is a position in the list of lanes that was asked for. `item` is the feed item as JSON. */
export type EventRow = Mark & { lane: number; item: string };

/** The history tables as one ordered list per chain. Every number in its SQL is a checked integer. */
export type History = {
  /** The first `limit` events after the lanes' places. */
  next(lanes: Lane[], limit: number): Promise<EventRow[]>;
  /** Each lane's last event that is at most in the block given for it, if it has one. */
  latest(lanes: Lane[], blockOf: (lane: Lane) => number): Promise<(Mark | undefined)[]>;
  /** The lanes whose given event is no longer in the tables. */
  orphaned(lanes: Lane[], which: "mark" | "anchor"): Promise<Lane[]>;
};

const literal = (text: string): string => `'${text.replaceAll("'", "''")}'`;

/** A function takes at most 100 arguments. */
const VALUES_PER_FORMAT = 99;

/** Postgres writes the JSON, which spares parsing each row only to print it again. */
const itemSql = memoize(({ kind, columns, own }: HistoryTable) => {
  const member = (opening: string) => (column: Column, index: number) => {
    const isQuoted = column.kind === "hex" || column.kind === "bigint";
    const value = identifier(column.name);
    return {
      template: `${index === 0 ? opening : ","}"${column.field}":${isQuoted ? '"%s"' : "%s"}`,
      value: column.kind === "text" || column.kind === "boolean" ? `to_json(${value})` : value,
    };
  };
  const parts = [
    ...columns.filter(({ field }) => !(field in own)).map(member(`{"type":"event","kind":"${kind}",`)),
    ...columns.filter(({ field }) => field in own).map(member(',"data":{')),
  ];
  const formats = chunked(parts, VALUES_PER_FORMAT).map(
    (some) =>
      `format(${literal(some.map(({ template }) => template).join(""))}, ${some.map(({ value }) => value)})`,
  );
  return `${formats.join(" || ")} || '${Object.keys(own).length === 0 ? ',"data":{' : ""}}}'`;
});

export function openHistory(read: Sql["query"], schema: string): History {
  /** Each branch has its own order and limit. Without them Postgres sorts the union instead of merging indexes. */
  const branches = (lanes: Lane[], rest: (lane: Lane) => string, withItem = true): string =>
    lanes
      .flatMap((lane, position) =>
        lane.source.tables.map(
          (
            table,
          ) => `(SELECT ${position} AS lane, block_number, log_index, block_hash, ${withItem ? itemSql(table) : "''"} AS item
            FROM ${identifier(schema, table.name)}
            WHERE chain_id = ${lane.place.chainId} AND source = ${literal(lane.source.name)} AND ${rest(lane)})`,
        ),
      )
      .join(" UNION ALL ");

  const select = (union: string, ending: string): Promise<EventRow[]> =>
    read(`SELECT lane, block_number::float8 AS block, log_index::float8 AS index,
            substr(block_hash, 3, ${HASH_DIGITS}) AS hash, item FROM (${union}) AS events ${ending}`);

  function after({ place: { through, mark } }: Lane): string {
    return mark && mark.block > through
      ? `(block_number, log_index) > (${mark.block}, ${mark.index})`
      : `block_number > ${through}`;
  }

  return {
    next(lanes, limit) {
      const ending = (order: string): string => `ORDER BY ${order} LIMIT ${limit}`;
      const union = branches(lanes, (lane) => `${after(lane)} ${ending("block_number, log_index")}`);
      return select(union, ending("block_number, log_index, lane"));
    },

    async latest(lanes, blockOf) {
      if (lanes.length === 0) return [];
      const last = (lane: Lane): string =>
        `block_number <= ${blockOf(lane)} ORDER BY block_number DESC, log_index DESC LIMIT 1`;
      const rows = await select(branches(lanes, last, false), "ORDER BY block_number, log_index");
      const marks = new Map(rows.map(({ lane, block, index, hash }) => [lane, { block, index, hash }]));
      return lanes.map((_, lane) => marks.get(lane));
    },

    async orphaned(all, which) {
      const lanes = all.filter(({ place }) => place[which]);
      if (lanes.length === 0) return [];
      const at = ({ place }: Lane): string =>
        `block_number = ${place[which]?.block} AND log_index = ${place[which]?.index}`;
      const rows = await select(branches(lanes, at, false), "");
      return lanes.filter(
        ({ place }, lane) => !rows.some((row) => row.lane === lane && row.hash === place[which]?.hash),
      );
    },
  };
}
