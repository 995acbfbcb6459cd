import type { Block } from "../chains/types.ts";
import { type Batch, createBatch } from "./batch.ts";
import type { Dispatch } from "./dispatch.ts";
import type { Attempt, InTransaction } from "./ponder/transactions.ts";
import type { ChainProgress } from "./progress.ts";

/** Turns the blocks that Ponder hands out into rows, inside Ponder's transactions. */
export type Writer = {
  attempt: Attempt;
  index(progress: ChainProgress, dispatch: Dispatch, block: Block): Promise<void>;
  /** From now on each block is written by itself, because Ponder records its changes for a rollback. */
  goLive(): void;
};

type Open = {
  batch: Batch;
  inTransaction: InTransaction;
  done: Map<ChainProgress, { block: Block; events: number }>;
};

export function createWriter(schema: string): Writer {
  let isLive = false;
  let open: Open | undefined;

  return {
    async attempt(inTransaction, ponderWork) {
      // Each attempt starts empty, so a retry writes nothing twice.
      open = { batch: createBatch(schema), inTransaction, done: new Map() };
      const { batch, done } = open;
      await ponderWork();
      await inTransaction(batch.flush);
      return () => {
        for (const [progress, { block, events }] of done) {
          progress.indexed = { number: block.number, hash: block.hash, timestamp: block.timestamp };
          progress.events += events;
        }
      };
    },

    async index(progress, dispatch, block) {
      const { batch, inTransaction, done } = open as Open;
      const events = await dispatch(batch, block);
      batch.finishBlock(progress.chain.id, block);
      done.set(progress, { block, events: events + (done.get(progress)?.events ?? 0) });
      if (isLive) await inTransaction(batch.flush);
    },

    goLive() {
      isLive = true;
    },
  };
}
