import { setTimeout as sleep } from "node:timers/promises";
import type { Source } from "./source.ts";
import type { Term } from "./stream.ts";

const PAGE_SIZE = 5_000;
const RENEW_MS = 1_000;

/** Gives whether the term goes on. */
export type Confirm = (write: Promise<boolean>) => Promise<boolean>;

async function copy(source: Source, term: Term, confirm: Confirm, signal: AbortSignal): Promise<void> {
  const pages = source({ cursor: term.cursor, limit: PAGE_SIZE, signal });
  for (let next = await pages.next(); !next.done && !signal.aborted; ) {
    const { items, cursor, caughtUp } = next.value;
    // The next page is fetched while this one is written.
    const following = pages.next();
    following.catch(() => {});
    // The request leaves only when the event loop turns, which encoding a large page would hold up.
    if (!caughtUp) await sleep(1);
    const entries = items.map((item) => JSON.stringify(item));
    if (!(await confirm(term.append(entries, cursor)))) return;
    next = await following;
  }
}

/** Also what notices a loss in Redis while the feed is idle or down. */
async function keepLease(term: Term, confirm: Confirm, signal: AbortSignal): Promise<void> {
  do await sleep(RENEW_MS, undefined, { ref: false });
  while (!signal.aborted && (await confirm(term.renew())));
}

/** Copies the feed into the stream until the term ends. It throws when the feed refuses. */
export async function lead(source: Source, term: Term, confirm: Confirm): Promise<void> {
  const ended = new AbortController();
  try {
    await Promise.race([copy(source, term, confirm, ended.signal), keepLease(term, confirm, ended.signal)]);
  } finally {
    ended.abort();
  }
}
