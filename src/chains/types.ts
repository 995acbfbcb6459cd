import type { AbiEvent, Address, Hex } from "viem";

/** All hex in these types is in lower case. */
export type Log = { index: number; txHash: Hex; address: Address; topics: Hex[]; data: Hex };

export type BlockRef = { number: number; hash: Hex; timestamp: number };

export type Header = BlockRef & { parentHash: Hex; bloom: Hex };

/** A block with those of its logs that were asked for, in order. */
export type Block = BlockRef & { logs: Log[] };

/** The next stretch of a scan: every block with logs since the previous chunk, through block `to`. */
export type Chunk = {
  to: number;
  blocks: Block[];
  /** No other origin could be asked about it, so it must not be cached. */
  isUnconfirmed?: boolean;
};

/** `position` is that of the event's input which holds the child's address. */
export type Factory = { addresses: Address[]; event: AbiEvent; position: number; startBlock: number };

export type Emitter = { addresses: Address[] } | { factory: Factory };

/** Every log from one of the emitters with one of the topics first. An emitter is an address or a factory's key. */
export type Selection = { emitters: string[]; topics: Hex[] };

/** A selection over blocks `from` to `to`, both included. */
export type Interest = Selection & { from: number; to: number };
