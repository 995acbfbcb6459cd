/** Everything a chain is derived from: equal specs give equal chains in any process. */
export type ChainSpec = {
  seed: number;
  /** The head, which never moves. Logs fall in blocks `START_BLOCK` to `blocks`. */
  blocks: number;
  logs: number;
  /** Whether `eth_getLogs` includes `blockTimestamp`. */
  logTimestamps: boolean;
};

export const CHAIN_ID = 999;
export const START_BLOCK = 1;
export const SOURCE = "token";
export const TOKEN = "0x7c3e9a41d05bf2868e17c4a9b3d6f0521ae84c97";
export const ZERO_ADDRESS = `0x${"0".repeat(40)}`;
