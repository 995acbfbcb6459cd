import { type Address, type Hex, zeroHash } from "viem";
import { applier } from "../engine/dispatch.ts";
import { createRunner, type Store, sum, type Values } from "../engine/store.ts";
import type { Table } from "../modules/table.ts";
import type { StockProject } from "./project.ts";

type Insert = PromiseLike<unknown> & {
  onConflictDoUpdate(set: Values | ((row: Values) => Values)): Promise<unknown>;
};
type Db = { insert(table: unknown): { values(row: Values): Insert } };

type PonderEvent = {
  block: { number: bigint; hash: Hex; timestamp: bigint };
  log: { logIndex: number; address: Address; topics: (Hex | null)[]; data: Hex };
  transaction?: { hash: Hex };
};

export type Registry = {
  on(name: string, handler: (input: { event: PonderEvent; context: { db: Db } }) => Promise<void>): void;
};

function storeOn(db: Db, tables: StockProject["tables"]): Store {
  const insert = (table: Table, row: Values): Insert => db.insert(tables.get(table)).values(row);
  return {
    async insert(table, common, own) {
      await insert(table, { ...common, ...own });
    },
    async set(table, chainId, key, values) {
      await insert(table, { chainId, ...key, ...values }).onConflictDoUpdate(values);
    },
    async add(table, chainId, key, amounts) {
      await insert(table, { chainId, ...key, ...amounts }).onConflictDoUpdate((row) => sum(row, amounts));
    },
  };
}

/** Registers the modules' handlers with stock Ponder, which then fetches, filters and writes by itself. */
export function registerHandlers(ponder: Registry, { contracts, tables }: StockProject): void {
  for (const { name, source, subscription } of contracts) {
    const apply = applier(source, subscription);
    ponder.on(
      `${name}:${subscription.event.name}`,
      async ({ event: { block, log, transaction }, context }) => {
        await apply(
          createRunner(storeOn(context.db, tables)),
          { number: Number(block.number), hash: block.hash, timestamp: Number(block.timestamp) },
          {
            index: log.logIndex,
            txHash: transaction?.hash ?? zeroHash,
            address: log.address,
            topics: log.topics.filter((topic) => topic !== null),
            data: log.data,
          },
        );
      },
    );
  }
}
