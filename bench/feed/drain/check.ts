import type { FeedItem } from "tidemark/client";
import { addToChecksum, type Checksums, describeDifferences, emptyChecksums } from "../../rows/tables.ts";
import { asEvent, HISTORY_TABLES, type HistoryRows, rowOf, tableOf, valuesOf } from "../history.ts";

/** Throws unless these are the chain's events, each once and with every field right. */
export function checkRows(reader: string, rows: HistoryRows, expected: Checksums): void {
  const actual = emptyChecksums();
  for (const table of HISTORY_TABLES) {
    for (const row of rows[table]) addToChecksum(actual[table], valuesOf(table, row));
  }
  const differences = describeDifferences(actual, expected, HISTORY_TABLES);
  if (differences.length > 0)
    throw new Error(`${reader} disagrees with the chain: ${differences.join("; ")}.`);
}

/** Like `checkRows`, and they must also be in the chain's order. */
export function checkFeed(reader: string, items: FeedItem[], expected: Checksums): void {
  const rows: HistoryRows = { transfer: [], approval: [] };
  let last = { blockNumber: -1, logIndex: -1 };
  for (const event of items.map(asEvent)) {
    const step = event.blockNumber - last.blockNumber || event.logIndex - last.logIndex;
    if (step <= 0) throw new Error(`${reader} has ${event.id} out of order.`);
    rows[tableOf(event)].push(rowOf(event));
    last = event;
  }
  checkRows(reader, rows, expected);
}
