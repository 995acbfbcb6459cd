// The two history tables, as SQL, GraphQL and the feed each show them.
import { escapeIdentifier } from "pg";
import type { FeedEvent, FeedItem } from "tidemark/client";
import { camelCase } from "../../src/modules/names.ts";
import { COLUMNS } from "../rows/tables.ts";

export const HISTORY_TABLES = ["transfer", "approval"] as const;
export type HistoryTable = (typeof HISTORY_TABLES)[number];

export type Row = Record<string, unknown>;
export type HistoryRows = Record<HistoryTable, Row[]>;

/** In the order of `COLUMNS`. */
export const FIELDS: Record<HistoryTable, string[]> = {
  transfer: COLUMNS.transfer.map(camelCase),
  approval: COLUMNS.approval.map(camelCase),
};

export const columnList = (table: HistoryTable): string => COLUMNS[table].map(escapeIdentifier).join(", ");

export const valuesOf = (table: HistoryTable, row: Row): unknown[] =>
  FIELDS[table].map((field) => row[field]);

/** No case has a reorg or asks for a snapshot, so any other item is a fault. */
export function asEvent(item: FeedItem): FeedEvent {
  if (item.type !== "event") throw new Error(`The feed sent ${JSON.stringify(item)}.`);
  return item;
}

export const tableOf = ({ kind }: FeedEvent): HistoryTable =>
  kind === "erc20.transfer" ? "transfer" : "approval";

export const rowOf = (event: FeedEvent): Row => ({ ...event, ...event.data });
