import { zeroAddress, zeroHash } from "viem";
import { toQuantity } from "../../chains/evm/wire.ts";
import type { Block, BlockRef, Header } from "../../chains/types.ts";
import type { SyncBlockHeader } from "./internals.ts";

// Ponder sees one event per block. The block's logs ride along in `extraData`, which it hands on unread.

export const carriedBlock = (block: { extraData: unknown }): Block => block.extraData as Block;

/** A settled block as Ponder reads it from its own cache. */
export const toSyncRow = (block: Block): object => ({
  number: BigInt(block.number),
  hash: block.hash,
  timestamp: BigInt(block.timestamp),
  extraData: block,
});

/** A block as Ponder reads it from an RPC. The zeros are fields that it insists on and that no handler can reach. */
export const toRpcBlock = (block: BlockRef & Pick<Header, "parentHash">): SyncBlockHeader =>
  ({
    number: toQuantity(block.number),
    hash: block.hash,
    parentHash: block.parentHash,
    timestamp: toQuantity(block.timestamp),
    extraData: block,
    // Ponder asks for the logs of a block whose bloom is all zeros.
    logsBloom: "0x1",
    miner: zeroAddress,
    stateRoot: zeroHash,
    ...{ difficulty: "0x0", gasLimit: "0x0", gasUsed: "0x0", size: "0x0" },
  }) as unknown as SyncBlockHeader;
