import { readRepairs } from "../backfill/repairs.ts";
import type { Sql } from "../database/database.ts";
import type { Cursor } from "./cursor.ts";
import type { EventRow, History } from "./history.ts";
import { adopt, advance, type Lane, lanesOf, lastRepairOf, lastUnchangedBlock, rewind } from "./places.ts";
import type { FeedChain } from "./scope.ts";

/** One chain of a page: the consumer's places, and how far the rows go in the same snapshot of the database. */
export type ChainView = { chainId: number; lanes: Lane[]; indexed: number; settled: number };

export function viewOf(cursor: Cursor, feedChain: FeedChain, indexed = -1): ChainView {
  const { id, reorgWindow } = feedChain.chain;
  return {
    chainId: id,
    lanes: lanesOf(cursor, feedChain),
    indexed,
    settled: Math.max(indexed - reorgWindow, -1),
  };
}

/** A deployment that has not reached a mark cannot tell whether it is orphaned, so it sends nothing. */
export const isBehind = ({ lanes, indexed }: ChainView): boolean =>
  lanes.some(
    ({ place }) =>
      Math.max(place.mark?.block ?? -1, place.through >= place.startBlock ? place.through : -1) > indexed,
  );

/** Whether the consumer has seen a repair that this deployment's rows lack. A repair in another database does not count. */
export async function predatesCursor(read: Sql["query"], views: ChainView[]): Promise<boolean> {
  const ahead = views
    .flatMap(({ lanes }) => lanes)
    .filter(({ place, repairs }) => place.repair > lastRepairOf(repairs));
  if (ahead.length === 0) return false;
  const known = await readRepairs(
    read,
    views.map(({ chainId }) => chainId),
  );
  return ahead.some(({ place }) => known.some(({ id }) => id === place.repair));
}

/** Moves the places to the end of what is indexed. */
export async function skipToNow(history: History, { lanes, indexed, settled }: ChainView): Promise<void> {
  const marks = await history.latest(lanes, () => indexed);
  for (const [position, lane] of lanes.entries()) {
    lane.place.mark = marks[position];
    advance(lane, settled);
  }
  await setAnchors(history, lanes);
}

const isUnsettled = ({ place: { mark, through } }: Lane): boolean =>
  mark !== undefined && mark.block > through;

/** Anchors each place whose mark may yet be orphaned. A settled mark is its own anchor. */
async function setAnchors(history: History, lanes: Lane[]): Promise<void> {
  const unsettled = lanes.filter(isUnsettled);
  const anchors = await history.latest(unsettled, ({ place }) => place.through);
  for (const lane of lanes) lane.place.anchor = anchors[unsettled.indexOf(lane)];
}

/** Rewinds the cursor past all that the consumer holds and this deployment contradicts. Returns how far, if at all. */
export async function reconcile(
  history: History,
  cursor: Cursor,
  view: ChainView,
): Promise<number | undefined> {
  const { chainId, lanes, indexed } = view;
  const redeclared = Math.min(...lanes.map(lastUnchangedBlock));
  const checkable = lanes.filter(({ place }) => (place.mark?.block ?? -1) <= Math.min(indexed, redeclared));
  const orphaned = await history.orphaned(checkable, "mark");
  const adrift = await history.orphaned(orphaned, "anchor");
  // A settled event that is gone means a reorg past the window, or another history altogether.
  const fallbacks = orphaned.map((lane) =>
    isUnsettled(lane) && !adrift.includes(lane) ? lane.place.through : lane.place.startBlock - 1,
  );

  const lastGood = Math.min(redeclared, ...fallbacks);
  lanes.forEach(adopt);
  return lastGood < Infinity ? rewind(cursor, chainId, lastGood) : undefined;
}

/** Up to `room` rows. A block is split only when `maySplit` and no whole one fits. */
function fit(rows: EventRow[], room: number, maySplit: boolean): EventRow[] {
  const firstLeftOut = rows[room];
  if (!firstLeftOut) return rows;
  const whole = rows.filter(({ block }) => block < firstLeftOut.block);
  return whole.length === 0 && maySplit ? rows.slice(0, room) : whole;
}

/**
 * Delivers the chain's next events, moving the places as it goes, and says whether more are waiting.
 * `share` is its fair part of the page. `limit` is set when the page is empty, so that a large block can use all of it.
 */
export async function deliverEvents(
  history: History,
  { lanes, settled }: ChainView,
  { share, limit }: { share: number; limit?: number },
  deliver: (item: string) => void,
): Promise<boolean> {
  let rows = await history.next(lanes, share + 1);
  let taken = fit(rows, share, share === limit);
  if (limit && taken.length === 0 && rows.length > 0) {
    rows = await history.next(lanes, limit + 1);
    taken = fit(rows, limit, true);
  }

  for (const { lane: position, block, index, hash, item } of taken) {
    const lane = lanes[position] as Lane;
    lane.place.mark = { block, index, hash };
    advance(lane, Math.min(settled, block - 1));
    deliver(item);
  }
  const firstLeftOut = rows[taken.length];
  for (const lane of lanes) advance(lane, Math.min(settled, (firstLeftOut?.block ?? Infinity) - 1));
  await setAnchors(history, lanes);
  return firstLeftOut !== undefined;
}
