import type { ChainSpec } from "../chain/spec.ts";

const LOGS_PER_BLOCK = 50;

export const FEED_PAGE_SIZE = 1_000;

export const chainWith = (logs: number, seed: number): ChainSpec => ({
  seed,
  logs,
  blocks: Math.ceil(logs / LOGS_PER_BLOCK),
  logTimestamps: true,
});
