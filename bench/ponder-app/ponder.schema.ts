import { bigint, hex, integer, onchainTable, text } from "ponder";

const eventColumns = () => ({
  id: text().primaryKey(),
  chainId: integer().notNull(),
  blockNumber: integer().notNull(),
  logIndex: integer().notNull(),
  blockHash: hex().notNull(),
  timestamp: integer().notNull(),
  txHash: hex().notNull(),
  address: hex().notNull(),
  source: text().notNull(),
});

export const transfer = onchainTable("erc20_transfer", {
  ...eventColumns(),
  from: hex().notNull(),
  to: hex().notNull(),
  value: bigint().notNull(),
});

export const approval = onchainTable("erc20_approval", {
  ...eventColumns(),
  owner: hex().notNull(),
  spender: hex().notNull(),
  value: bigint().notNull(),
});
