import type { Origin } from "../chains/pool/origin.ts";
import type { BlockRef } from "../chains/types.ts";
import type { Chain } from "../declaration/chain.ts";
import type { BackfillReport, ChainReport } from "../deployments/service.ts";
import { log } from "../shared/log.ts";

/** One pass over settled blocks: first for a factory's children, if there is one, then for events. */
export type Pass = Pick<BackfillReport, "seeking" | "from" | "to" | "at"> & { startedAt: number };

/** How far one chain is. The engine updates it in place. */
export type ChainProgress = {
  chain: Chain;
  origins: Origin[];
  head?: number;
  indexed?: BlockRef;
  events: number;
  pass?: Pass;
  /** When the last head that has been indexed was read. Infinity once every source has ended. */
  freshAt?: number;
  /** Why indexing has stopped until the operator acts. */
  halted?: string;
  startBlocks: Record<string, string>;
};

export const isStale = ({ chain, freshAt = -Infinity, halted }: ChainProgress): boolean =>
  halted !== undefined || Date.now() - freshAt > chain.staleAfterSeconds * 1000 + chain.pollIntervalMs;

export function halt(progress: ChainProgress, cause: string): void {
  progress.halted = cause;
  progress.pass = undefined;
  log.error(`${progress.chain.name}: indexing has halted: ${cause}`);
}

function reportPass({ startedAt, ...pass }: Pass, events: number): BackfillReport {
  const { from, to, at } = pass;
  const seconds = Math.max(Date.now() - startedAt, 1) / 1000;
  const done = Math.max(at - from + 1, 0);
  return {
    ...pass,
    fraction: to < from ? 1 : done / (to - from + 1),
    eventsPerSecond: Math.round(events / seconds),
    secondsLeft: done === 0 ? null : Math.ceil(((to - at) * seconds) / done),
  };
}

export function reportChain(progress: ChainProgress): ChainReport {
  const { chain, head = null, indexed = null, halted = null, events, pass, origins, startBlocks } = progress;
  return {
    name: chain.name,
    id: chain.id,
    head,
    indexed,
    stale: isStale(progress),
    halted,
    events,
    backfill: pass ? reportPass(pass, events) : null,
    origins: origins.map(({ label, state, rejection, lastError, counts }) => ({
      origin: label,
      state,
      error: rejection?.message ?? lastError ?? null,
      counts,
    })),
    startBlocks,
  };
}
