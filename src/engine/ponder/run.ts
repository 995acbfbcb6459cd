import type { Block, BlockRef, Header } from "../../chains/types.ts";
import type { AnyDatabase } from "../../database/open.ts";
import type { ChainReader } from "../chain-reader.ts";
import { carriedBlock, toRpcBlock } from "./blocks.ts";
import type {
  Chain,
  CrashRecoveryCheckpoint,
  EventCallback,
  IndexingBuild,
  PonderDatabase,
} from "./internals.ts";
import type { OpenPonder } from "./open.ts";
import { createRpc, type Deliver } from "./rpc.ts";
import { createSyncStore } from "./sync-store.ts";
import { type Guards, guardTransactions } from "./transactions.ts";

export type PonderChain = {
  reader: ChainReader;
  /** Where the backfill ends, unless it takes so long that Ponder extends it. */
  settled: Header;
  onBlock(block: Block): Promise<void>;
  goLive(deliver: Deliver): void;
};

function blockCallback({ reader, settled, onBlock }: PonderChain): EventCallback {
  const { name, id, reorgWindow, pollIntervalMs } = reader.chain;
  const chain = {
    name,
    id,
    finalityBlockCount: reorgWindow,
    pollingInterval: pollIntervalMs,
    disableCache: false,
  };
  return {
    type: "block",
    name: `${name}:block`,
    chain: chain as Chain,
    fn: ({ event }: { event: { block: { extraData: unknown } } }) => onBlock(carriedBlock(event.block)),
    filter: {
      type: "block",
      chainId: id,
      sourceId: name,
      interval: 1,
      offset: 0,
      fromBlock: Math.min(reader.firstBlock, settled.number),
      toBlock: undefined,
      hasTransactionReceipt: false,
      include: [],
    },
  };
}

/** Resumes each chain after the last block whose rows are present, wherever Ponder's checkpoint says it was. */
function resumePoints(
  { internals, crashRecoveryCheckpoint }: OpenPonder,
  chains: PonderChain[],
): CrashRecoveryCheckpoint {
  const after = (chainId: number, { number, timestamp }: BlockRef): string =>
    internals.encodeCheckpoint({
      ...internals.MAX_CHECKPOINT,
      chainId,
      blockNumber: number,
      blockTimestamp: timestamp,
    });
  return crashRecoveryCheckpoint?.map(({ chainId, checkpoint }) => {
    const indexed = chains.find(({ reader }) => reader.chain.id === chainId)?.reader.progress.indexed;
    return { chainId, checkpoint: indexed ? after(chainId, indexed) : checkpoint };
  });
}

/** Runs Ponder's indexing loop: the backfill, then the live blocks. It settles only on an error. */
export function runPonder(
  ponder: OpenPonder,
  database: AnyDatabase,
  chains: PonderChain[],
  guards: Guards,
): Promise<void> {
  const callbacks = chains.map(blockCallback);
  const indexingBuild: IndexingBuild = {
    buildId: ponder.buildId,
    chains: callbacks.map(({ chain }) => chain),
    rpcs: chains.map(({ reader, settled, goLive }, index) =>
      createRpc(reader, settled, (deliver) => {
        // Blocks past the last make no event. Set any sooner, this would keep Ponder from ever settling the last.
        if (reader.lastBlock < Infinity)
          (callbacks[index] as EventCallback).filter.toBlock = reader.lastBlock;
        goLive(deliver);
      }),
    ),
    finalizedBlocks: chains.map(({ settled }) => toRpcBlock(settled)),
    eventCallbacks: callbacks.map((callback) => [callback]),
    indexingFunctions: callbacks,
    setupCallbacks: chains.map(() => []),
    contracts: chains.map(() => ({})),
  };
  const readers = new Map(chains.map(({ reader }) => [reader.chain.id, reader]));
  const guard = (builder: PonderDatabase["userQB"], each: Guards): PonderDatabase["userQB"] =>
    guardTransactions(
      builder,
      database,
      each,
      ({ message }) => new ponder.internals.NonRetryableUserError(message),
    );

  return ponder.internals.runMultichain({
    ...ponder,
    indexingBuild,
    crashRecoveryCheckpoint: resumePoints(ponder, chains),
    database: {
      ...ponder.database,
      syncQB: createSyncStore((chainId, ...range) =>
        (readers.get(chainId) as ChainReader).backfill(...range),
      ),
      userQB: guard(ponder.database.userQB, guards),
      adminQB: guard(ponder.database.adminQB, {
        ...guards,
        attempt: (_, work) => work().then(() => () => {}),
      }),
    },
  });
}
