import { zeroHash } from "viem";
import type { ChainEvent, Handler, HandlerContext, State } from "../modules/module.ts";
import type { EVENT_COLUMNS, HistoryTable, Row, StateTable } from "../modules/table.ts";

export type Values = Record<string, unknown>;

/** Where handlers' writes go: a batch in the tuned launcher, `context.db` under stock Ponder. */
export type Store = {
  insert(table: HistoryTable, common: Values, own: Values): Promise<void> | void;
  set(table: StateTable, chainId: number, key: Values, values: Values): Promise<void> | void;
  add(table: StateTable, chainId: number, key: Values, amounts: Values): Promise<void> | void;
};

function commonColumns(event: ChainEvent): Row<typeof EVENT_COLUMNS> {
  const { chainId, blockNumber, logIndex, blockHash, timestamp, txHash, address, source } = event;
  // System logs on some chains have a zero transaction hash, which would repeat from block to block.
  const id = `${chainId}:${txHash === zeroHash ? blockHash : txHash}:${logIndex}`;
  return { id, chainId, blockNumber, logIndex, blockHash, timestamp, txHash, address, source };
}

/** Runs a handler on an event. Events come one at a time, so they can share the functions of their context. */
export type Runner = (handler: Handler, event: ChainEvent) => Promise<void>;

export function createRunner(store: Store): Runner {
  let current: ChainEvent;
  const record: HandlerContext["record"] = async (table, values) =>
    store.insert(table, commonColumns(current), values);
  const state: State = {
    set: async (table, key, values) => store.set(table, current.chainId, key, values),
    add: async (table, key, amounts) => store.add(table, current.chainId, key, amounts),
  };
  return (handler, event) => {
    current = event;
    return handler({ event, record, state });
  };
}

/** The sums of two rows' amounts. */
export function sum(row: Values, amounts: Values): Values {
  const sums: Values = {};
  for (const field in amounts) sums[field] = (row[field] as bigint) + (amounts[field] as bigint);
  return sums;
}
