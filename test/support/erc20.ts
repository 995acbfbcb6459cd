import type { Hex } from "viem";
import { expect } from "vitest";
import { createFolder } from "./folder.ts";
import { type MockChain, type RawLog, TOKEN, transfer } from "./mock-chain.ts";
import type { Tidemark } from "./tidemark.ts";

const [TRANSFER] = transfer(0, 0, 0n).topics;

/** A folder that declares the mock token on one chain, named `main`. */
export const tokenProject = (chain: object, source: object = {}, rest: object = {}) =>
  createFolder({
    "indexer.yaml": {
      chains: { main: { id: 999, pollIntervalMs: 50, ...chain } },
      sources: { token: { module: "erc20", chain: "main", address: TOKEN, ...source } },
      ...rest,
    },
  });

/** One transfer in every `gap`-th block. */
export const everyBlock =
  (gap = 1) =>
  (number: number) =>
    number % gap === 0 ? [transfer(number % 7, number % 11, BigInt(number))] : [];

export const isErc20 = (topic: Hex | undefined) => (log: RawLog) =>
  log.topics[0] === topic && log.topics.length === 3 && log.data.length >= 66;

/** The transfer rows that the logs imply, worked out without the product's decoder. */
export const transfersOf = (chain: MockChain, logs = chain.logs()) =>
  logs.filter(isErc20(TRANSFER)).map((log) => ({
    id: `${chain.id}:${log.transactionHash}:${Number(log.logIndex)}`,
    chainId: chain.id,
    blockNumber: Number(log.blockNumber),
    logIndex: Number(log.logIndex),
    blockHash: log.blockHash,
    timestamp: Number(chain.byHash.get(log.blockHash)?.block.timestamp),
    txHash: log.transactionHash,
    address: log.address,
    source: expect.any(String),
    from: `0x${log.topics[1]?.slice(26)}`,
    to: `0x${log.topics[2]?.slice(26)}`,
    value: String(BigInt(log.data.slice(0, 66))),
  }));

/** Asserts that transfers and balances are exactly those of the chain's canonical logs. */
export async function expectCanonical(tidemark: Tidemark, chain: MockChain, logs = chain.logs()) {
  const transfers = transfersOf(chain, logs);
  expect(await tidemark.rows("erc20_transfer", `chainId=${chain.id}`)).toEqual(transfers);
  const balances: Record<string, bigint> = {};
  for (const { address, from, to, value } of transfers) {
    balances[address + from] = (balances[address + from] ?? 0n) - BigInt(value);
    balances[address + to] = (balances[address + to] ?? 0n) + BigInt(value);
  }
  const rows = await tidemark.rows("erc20_balance", `chainId=${chain.id}`);
  expect(
    Object.fromEntries(rows.map(({ token, holder, amount }) => [token + holder, BigInt(amount)])),
  ).toEqual(balances);
}
