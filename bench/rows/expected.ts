import { hash } from "node:crypto";
import { blockHash, blockTimestamp } from "../chain/blocks.ts";
import { generateLogs } from "../chain/logs.ts";
import { CHAIN_ID, type ChainSpec, SOURCE, TOKEN } from "../chain/spec.ts";
import { type Checksums, HASH_DIGITS, TABLES, type Table } from "./tables.ts";

/** The checksums that the chain itself implies up to `lastBlock`, with no indexer or provider involved. */
export function expectedChecksums(chain: ChainSpec, lastBlock: number): Checksums {
  const checksums = Object.fromEntries(TABLES.map((table) => [table, { rows: 0, sum: 0n }])) as Checksums;
  const addRow = (table: Table, values: (string | number | bigint)[]) => {
    checksums[table].rows++;
    checksums[table].sum += BigInt(`0x${hash("md5", values.join("|")).slice(0, HASH_DIGITS)}`);
  };
  const balances = new Map<string, bigint>();
  const allowances = new Map<string, bigint>();

  for (const { block, logIndex, txHash, event } of generateLogs(chain)) {
    if (block > lastBlock) break;
    const { name, from, to, value } = event;
    const id = `${CHAIN_ID}:${txHash}:${logIndex}`;
    const position = [CHAIN_ID, block, logIndex, blockHash(chain.seed, block), blockTimestamp(block), txHash];
    addRow(name === "Transfer" ? "transfer" : "approval", [id, ...position, TOKEN, SOURCE, from, to, value]);
    if (name === "Transfer") {
      balances.set(from, (balances.get(from) ?? 0n) - value);
      balances.set(to, (balances.get(to) ?? 0n) + value);
    } else {
      allowances.set(`${from}|${to}`, value);
    }
  }

  for (const [holder, amount] of balances) addRow("balance", [CHAIN_ID, TOKEN, holder, amount]);
  for (const [pair, amount] of allowances) addRow("allowance", [CHAIN_ID, TOKEN, ...pair.split("|"), amount]);
  return checksums;
}
