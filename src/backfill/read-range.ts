import { planSpans } from "../chains/selection.ts";
import type { Chunk, Interest, Selection } from "../chains/types.ts";
import type { LogCache } from "./cache.ts";
import { type Collector, createCollector } from "./collector.ts";
import { mergeScans } from "./merge.ts";

export type Fetch = (selection: Selection, from: number, to: number) => AsyncGenerator<Chunk>;

/** The most fetching that a crash can waste. */
const CACHE_EVERY_MS = 1_000;

/**
 * The wanted logs of settled blocks, in order: from the cache where it has them, and otherwise fetched
 * and cached. A cached selection may bring logs along that are no longer wanted.
 */
export async function* readRange(
  { cache, fetch }: { cache: LogCache; fetch: Fetch },
  wanted: Interest[],
  first: number,
  last: number,
): AsyncGenerator<Chunk> {
  async function* fetchAndCache(selection: Selection, from: number, to: number): AsyncGenerator<Chunk> {
    const collectFrom = (first: number): Collector =>
      createCollector(first, CACHE_EVERY_MS, (start, chunk) => cache.write(selection, start, chunk));
    let collector = collectFrom(from);
    for await (const chunk of fetch(selection, from, to)) {
      if (!chunk.isUnconfirmed) await collector.add(chunk);
      if (chunk.isUnconfirmed || chunk.to === to) await collector.flush();
      if (chunk.isUnconfirmed) collector = collectFrom(chunk.to + 1);
      yield chunk;
    }
  }

  for (const { from, to, held, missing } of planSpans(wanted, await cache.contents(), first, last)) {
    const scans = [
      ...held.map((selection) => cache.read(selection, from, to)),
      ...missing.map((selection) => fetchAndCache(selection, from, to)),
    ];
    yield* mergeScans(scans, from, to);
  }
}
