import { drizzle } from "drizzle-orm/node-postgres";
import type { Block } from "../../chains/types.ts";
import { toSyncRow } from "./blocks.ts";
import type { PonderDatabase } from "./internals.ts";

export type Backfill = (
  chainId: number,
  from: number,
  to: number,
  maxBlocks: number,
) => AsyncGenerator<Block[]>;

/** Ponder is told that its cache is complete up to here, so it never fetches history itself. */
export const END_OF_CACHE = 2 ** 52;

/** No filter matches this row. */
const FILLER = { number: -1n };

type Query = { toSQL(): { params: unknown[] } };

/** Stands in for Ponder's `ponder_sync` schema: answers its queries, by their labels, from Tidemark's backfill. */
export function createSyncStore(backfill: Backfill): PonderDatabase["syncQB"] {
  const open = new Map<number, { to: number; pages: AsyncGenerator<Block[]> }>();

  async function selectBlocks(query: Query): Promise<object[]> {
    const [chainId, from, to, limit] = query.toSQL().params.map(Number) as [number, number, number, number];
    if (open.get(chainId)?.to !== to) open.set(chainId, { to, pages: backfill(chainId, from, to, limit) });
    const page = await open.get(chainId)?.pages.next();
    if (!page || page.done)
      throw new Error(`Ponder asked again for blocks ${from} to ${to} of chain ${chainId}.`);
    // Ponder takes a page that is not full for the last one.
    return [...Array(limit - page.value.length).fill(FILLER), ...page.value.map(toSyncRow)];
  }

  const answers: Record<string, (query: () => Query) => unknown> = {
    select_blocks: (query) => selectBlocks(query()),
    select_intervals: () => [{ fragment: "0", mergedBlocks: `{[0,${END_OF_CACHE + 1}]}` }],
    delete_rpc_requests: () => undefined,
  };

  return {
    raw: drizzle.mock({ casing: "snake_case" }),
    async wrap({ label }: { label: string }, query: () => Query) {
      const answer = answers[label];
      if (!answer) throw new Error(`Ponder made a query that Tidemark does not answer: ${label}.`);
      return answer(query);
    },
    // Ponder would cache settled blocks here. The live follower does that.
    async transaction() {},
  } as unknown as PonderDatabase["syncQB"];
}
