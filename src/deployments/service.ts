import type { EventEmitter } from "node:events";
import type { BlockRef } from "../chains/types.ts";
import type { Catalogue } from "../modules/catalogue.ts";

export type OriginReport = {
  origin: string;
  state: string;
  error: string | null;
  counts: Record<"requests" | "failures" | "throttles" | "omissions", number>;
};

export type BackfillReport = {
  seeking: "children" | "events";
  from: number;
  to: number;
  at: number;
  fraction: number;
  eventsPerSecond: number;
  secondsLeft: number | null;
};

export type ChainReport = {
  name: string;
  id: number;
  /** The newest block that finality, and the sources' end blocks, allow. */
  head: number | null;
  indexed: BlockRef | null;
  stale: boolean;
  halted: string | null;
  /** Events indexed by the writer's process. */
  events: number;
  backfill: BackfillReport | null;
  origins: OriginReport[];
  /** By source: whether its start block is known to be early enough. */
  startBlocks: Record<string, string>;
};

/** The state of a deployment. The writer stores it with each heartbeat, for replicas to show. */
export type Report = { isReady: boolean; holdsViews: boolean; problem: string | null; chains: ChainReport[] };

/** A deployment as the API sees it, whether this process writes it or only reads it. */
export type Service = {
  schema: string;
  catalogue: Catalogue;
  /** Emits "commit" whenever the tables may have changed. */
  commits: EventEmitter;
  /** From memory, so that it answers during an outage. */
  report(): Report;
};

export const lagOf = ({ head, indexed }: ChainReport): number | null =>
  head === null || indexed === null ? null : Math.max(0, head - indexed.number);

export const HEARTBEAT_MS = 1_000;
/** Heartbeats that fail for this long mean that the database is unreachable. */
export const OUTAGE_AFTER_MS = 4_000;
export const DATABASE_PROBLEM = "the database is unreachable";
