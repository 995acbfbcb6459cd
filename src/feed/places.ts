import type { Repair } from "../backfill/repairs.ts";
import type { Cursor, Place } from "./cursor.ts";
import type { FeedChain, FeedSource } from "./scope.ts";

/** A source of this deployment with the consumer's place in it. */
export type Lane = { source: FeedSource; place: Place; repairs: Repair[] };

export const lastRepairOf = (repairs: Repair[]): number => repairs.at(-1)?.id ?? 0;

/**
 * A source that the cursor has not met starts from its beginning. Places of sources that this deployment
 * lacks stay in the cursor, because the next request may reach one that has them.
 */
export function lanesOf(cursor: Cursor, { chain, sources }: FeedChain): Lane[] {
  return sources.map((source) => {
    const { name, fingerprint, startBlock } = source;
    let place = cursor.places.find((place) => place.chainId === chain.id && place.source === name);
    if (!place) {
      place = {
        chainId: chain.id,
        source: name,
        fingerprint,
        startBlock,
        repair: lastRepairOf(chain.repairs),
        through: startBlock - 1,
      };
      cursor.places.push(place);
    }
    return { source, place, repairs: chain.repairs };
  });
}

/** The last block before the first that the consumer has passed and that has been declared differently or repaired since. */
export function lastUnchangedBlock({ source, place, repairs }: Lane): number {
  const isSame = source.fingerprint === place.fingerprint && source.startBlock === place.startBlock;
  const declared = isSame ? source.endBlock : Math.min(source.startBlock, place.startBlock) - 1;
  const repaired = repairs.filter(({ id }) => id > place.repair).map(({ fromBlock }) => fromBlock - 1);
  const unchanged = Math.min(declared, ...repaired);
  return Math.max(place.through, place.mark?.block ?? -1) > unchanged ? unchanged : Infinity;
}

/** Takes up the source's present declaration, once any difference has been undone. */
export function adopt({ source, place, repairs }: Lane): void {
  place.repair = lastRepairOf(repairs);
  place.fingerprint = source.fingerprint;
  place.startBlock = source.startBlock;
}

/**
 * Takes the chain back to `block` or below, and returns where to. The consumer drops the events of every
 * source, whether this deployment has it or not.
 */
export function rewind(cursor: Cursor, chainId: number, block: number): number {
  const places = cursor.places.filter((place) => place.chainId === chainId);
  const markedBlock = ({ mark }: Place): number => mark?.block ?? -1;
  let afterBlock = block;
  // Without its mark nothing would reveal a reorg under a place, so it must go back to its settled point.
  for (const place of places.sort((a, b) => markedBlock(b) - markedBlock(a))) {
    if (markedBlock(place) <= afterBlock) break;
    afterBlock = Math.min(afterBlock, place.through);
    place.mark = place.anchor = undefined;
  }
  for (const place of places) place.through = Math.min(place.through, afterBlock);
  return afterBlock;
}

/** Stops at the end block, so that raising it later brings the rest as a catch-up. */
export function advance({ source, place }: Lane, settledBlock: number): void {
  place.through = Math.max(place.through, Math.min(settledBlock, source.endBlock));
}
