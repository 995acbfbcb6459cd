export const LATENCY_MS = 30;
export const MAX_BLOCK_RANGE = 10_000;
export const MAX_LOGS = 10_000;
export const MAX_BATCH = 1_000;
