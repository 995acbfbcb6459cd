import { namesChildren } from "../chains/selection.ts";
import type { LogCache } from "./cache.ts";

export type DoubtingCache = LogCache & {
  /** A child may have been announced unseen in this block or a later one. */
  doubtChildrenFrom(block: number): void;
};

/** The logs of a factory's children are cached as those of all of them, so not while one may be unknown. */
export function withDoubt(cache: LogCache): DoubtingCache {
  let doubtedFrom = Infinity;
  return {
    ...cache,
    doubtChildrenFrom(block) {
      doubtedFrom = Math.min(doubtedFrom, block);
    },
    async write(selection, from, chunk) {
      if (chunk.to < doubtedFrom || !namesChildren(selection)) await cache.write(selection, from, chunk);
    },
  };
}
