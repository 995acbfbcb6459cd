import type { Origin } from "../chains/pool/origin.ts";
import type { BlockRef } from "../chains/types.ts";
import type { Chain } from "../declaration/chain.ts";

/** One pass over settled blocks: first for a factory's children, if there is one, then for events. */
export type Pass = {
  seeking: "children" | "events";
  from: number;
  to: number;
  at: number;
  startedAt: number;
};

/** How far one chain is. The engine updates it in place. */
export type ChainProgress = {
  chain: Chain;
  origins: Origin[];
  /** The newest block that finality, and the sources' end blocks, allow. */
  head?: number;
  indexed?: BlockRef;
  /** Events indexed by this process. */
  events: number;
  pass?: Pass;
  /** When the last head that has been indexed was read. Infinity once every source has ended. */
  freshAt?: number;
  /** Why indexing has stopped for good. */
  halted?: string;
};

export const isStale = ({ chain, freshAt = -Infinity, halted }: ChainProgress): boolean =>
  halted !== undefined || Date.now() - freshAt > chain.staleAfterSeconds * 1000 + chain.pollIntervalMs;

export type PassReport = { fraction: number; eventsPerSecond: number; secondsLeft: number | undefined };

export function reportPass({ from, to, at, startedAt }: Pass, events: number): PassReport {
  const seconds = Math.max(Date.now() - startedAt, 1) / 1000;
  const done = Math.max(at - from + 1, 0);
  return {
    fraction: to < from ? 1 : done / (to - from + 1),
    eventsPerSecond: Math.round(events / seconds),
    secondsLeft: done === 0 ? undefined : Math.ceil(((to - at) * seconds) / done),
  };
}

export const lagOf = ({ head, indexed }: ChainProgress): number | undefined =>
  head === undefined || indexed === undefined ? undefined : Math.max(0, head - indexed.number);
