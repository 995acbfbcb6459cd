import { setImmediate } from "node:timers/promises";
import type { Block } from "../chains/types.ts";
import { readPositions } from "../database/bookkeeping.ts";
import type { Sql } from "../database/database.ts";
import { createBatch } from "./batch.ts";
import type { Dispatch } from "./dispatch.ts";
import type { Attempt, InTransaction } from "./ponder/transactions.ts";
import type { ChainProgress } from "./progress.ts";
import type { Store } from "./store.ts";

/** Turns the blocks that Ponder hands out into rows, inside Ponder's transactions. */
export type Writer = {
  store: Store;
  attempt: Attempt;
  index(progress: ChainProgress, dispatch: Dispatch, block: Block): Promise<void>;
  /** From now on each block is written by itself, because Ponder records its changes for a rollback. */
  goLive(): void;
};

type Open = {
  inTransaction: InTransaction;
  done: Map<ChainProgress, { block: Block; events: number }>;
  /** History that the database is taking while the handlers go on. */
  copying: Promise<void>;
};

const ROWS_PER_COPY = 2_000;

export function createWriter(schema: string, onCommit: () => void): Writer {
  const batch = createBatch(schema);
  let isLive = false;
  let open: Open;
  let unconfirmed: Open["done"] | undefined;

  async function flush(): Promise<void> {
    await open.copying;
    await open.inTransaction(batch.flush);
  }

  function confirm(done: Open["done"]): void {
    unconfirmed = undefined;
    for (const [progress, { block, events }] of done) {
      progress.indexed = { number: block.number, hash: block.hash, timestamp: block.timestamp };
      progress.events += events;
    }
    onCommit();
  }

  /** A connection can break after the server has committed and before it has said so. */
  async function isStored(done: Open["done"], sql: Sql): Promise<boolean> {
    const positions = await readPositions(sql.query, schema);
    return (
      done.size > 0 &&
      [...done].every(([{ chain }, { block }]) => positions.get(chain.id)?.hash === block.hash)
    );
  }

  return {
    store: batch,

    async attempt(inTransaction, ponderWork) {
      const earlier = unconfirmed;
      if (earlier && (await inTransaction((sql) => isStored(earlier, sql)))) return () => confirm(earlier);

      // Each attempt starts empty, so a retry writes nothing twice.
      batch.clear();
      open = { inTransaction, done: new Map(), copying: Promise.resolve() };
      const { done } = open;
      // No statement may outlive its transaction.
      await ponderWork().finally(() => open.copying);
      await flush();
      unconfirmed = done;
      return () => confirm(done);
    },

    async index(progress, dispatch, block) {
      const events = await dispatch(block);
      batch.finishBlock(progress.chain.id, block, isLive ? block.number - 1 : progress.indexed?.number);
      open.done.set(progress, { block, events: events + (open.done.get(progress)?.events ?? 0) });
      if (isLive) return flush();
      if (batch.historyRows < ROWS_PER_COPY) return;
      await open.copying;
      open.copying = open.inTransaction(batch.flushHistory);
      // The failure is not lost: this promise is awaited before the commit.
      open.copying.catch(() => {});
      // Lets the statement out before the handlers take the thread again.
      await setImmediate();
    },

    goLive() {
      isLive = true;
    },
  };
}
