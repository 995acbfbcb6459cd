import { readPositions } from "../database/bookkeeping.ts";
import type { Sql } from "../database/database.ts";
import type { Table } from "../modules/table.ts";
import {
  type ChainView,
  deliverEvents,
  isBehind,
  predatesCursor,
  reconcile,
  skipToNow,
  viewOf,
} from "./chain-events.ts";
import { type Cursor, decodeCursor, encodeCursor, type SnapshotProgress } from "./cursor.ts";
import { openHistory } from "./history.ts";
import type { Scope } from "./scope.ts";

export type PageRequest = {
  scope: Scope;
  cursor: string | undefined;
  limit: number;
  /** Whether to work out a cursor after each item, as a stream needs. */
  itemCursors: boolean;
};

/** Items are JSON text. */
export type FeedPage = { items: string[]; itemCursors: string[]; cursor: string; caughtUp: boolean };

/** A page of a state table's rows on these chains. */
export type ReadRows = (
  table: Table,
  request: { chainIds: number[]; after: string; limit: number },
) => Promise<{ rows: { data: object; cursor: string }[]; isLast: boolean }>;

/** All of its reads must see one snapshot of the database. */
export type PageSources = { read: Sql["query"]; schema: string; readRows: ReadRows };

export async function readPage(
  { read, schema, readRows }: PageSources,
  request: PageRequest,
): Promise<FeedPage> {
  const { scope, limit } = request;
  const isContinued = request.cursor !== undefined && request.cursor !== "now";
  const cursor: Cursor = isContinued
    ? decodeCursor(request.cursor as string, scope.id)
    : { scope: scope.id, turn: 0, places: [] };
  // First, because a rollback locks this table before the others, and the opposite order would deadlock.
  const positions = await readPositions(read, schema);
  const history = openHistory(read, schema);
  const look = (): ChainView[] =>
    scope.chains.map((each) => viewOf(cursor, each, positions.get(each.chain.id)?.number));
  let views = look();

  if (await predatesCursor(read, views))
    return { items: [], itemCursors: [], cursor: request.cursor as string, caughtUp: false };

  const items: string[] = [];
  const itemCursors: string[] = [];
  function deliver(item: string): void {
    items.push(item);
    if (request.itemCursors) itemCursors.push(encodeCursor(cursor));
  }

  async function startSnapshot(): Promise<void> {
    cursor.places = [];
    cursor.snapshot = { tables: 0, after: "", floors: {} };
    views = look();
    for (const view of views) await skipToNow(history, view);
    markFloors(cursor.snapshot);
    deliver(JSON.stringify({ type: "reset" }));
  }

  function markFloors({ floors }: SnapshotProgress): void {
    for (const { chainId, indexed } of views) floors[chainId] = Math.max(indexed, floors[chainId] ?? -1);
  }

  /** Returns whether every chain was reconciled. */
  async function deliverUndos(): Promise<boolean> {
    for (const view of views) {
      if (items.length === limit) return false;
      const afterBlock = await reconcile(history, cursor, view);
      if (afterBlock === undefined) continue;
      if (afterBlock < (cursor.snapshot?.floors[view.chainId] ?? -1)) return startSnapshot().then(() => true);
      deliver(JSON.stringify({ type: "undo", chainId: view.chainId, afterBlock }));
    }
    return true;
  }

  /** Returns whether nothing is left. The chains take turns to go first, and share the page equally. */
  async function deliverChains(): Promise<boolean> {
    const first = cursor.turn % Math.max(views.length, 1);
    const queue = [...views.slice(first), ...views.slice(0, first)].filter((view) => !isBehind(view));
    let isDone = queue.length === views.length;
    for (const [position, view] of queue.entries()) {
      const share = Math.ceil((limit - items.length) / (queue.length - position));
      const room = { share, limit: items.length === 0 ? limit : undefined };
      if (await deliverEvents(history, view, room, deliver)) isDone = false;
    }
    // Consumers at the head all get the same cursor, and so can share their next read.
    cursor.turn = isDone ? 0 : first + 1;
    return isDone;
  }

  /** Rows are sent only right after every event before them, so each replaces whatever those events made of it. */
  async function deliverRows(progress: SnapshotProgress): Promise<boolean> {
    const table = scope.snapshot[progress.tables];
    if (!table || items.length === limit) return !table;
    const chainIds = views.map(({ chainId }) => chainId);
    const { rows, isLast } = await readRows(table, {
      chainIds,
      after: progress.after,
      limit: limit - items.length,
    });
    markFloors(progress);
    for (const { data, cursor: after } of rows) {
      progress.after = after;
      deliver(JSON.stringify({ type: "row", table: table.name, data }));
    }
    if (!isLast) return false;
    Object.assign(progress, { tables: progress.tables + 1, after: "" });
    return deliverRows(progress);
  }

  // The rest of the rows would lack those of a source that only another deployment has.
  const laneCount = views.flatMap(({ lanes }) => lanes).length;
  const isSnapshotLost =
    cursor.snapshot && cursor.snapshot.tables < scope.snapshot.length && cursor.places.length > laneCount;

  if (isSnapshotLost || (!isContinued && scope.snapshot.length > 0)) await startSnapshot();
  else if (request.cursor === "now") for (const view of views) await skipToNow(history, view);
  const caughtUp =
    (await deliverUndos()) &&
    (await deliverChains()) &&
    (!cursor.snapshot || (await deliverRows(cursor.snapshot)));

  const last = encodeCursor(cursor);
  return {
    items,
    itemCursors: itemCursors.length > 0 ? itemCursors.with(-1, last) : [],
    cursor: last,
    caughtUp,
  };
}
