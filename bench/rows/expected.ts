import { blockHash, blockTimestamp } from "../chain/blocks.ts";
import { generateLogs } from "../chain/logs.ts";
import { CHAIN_ID, type ChainSpec, SOURCE, TOKEN } from "../chain/spec.ts";
import { addToChecksum, type Checksums, emptyChecksums, type Table } from "./tables.ts";

/** The checksums that the chain itself implies up to `lastBlock`, with no indexer or provider involved. */
export function expectedChecksums(chain: ChainSpec, lastBlock: number): Checksums {
  const checksums = emptyChecksums();
  const addRow = (table: Table, values: unknown[]) => addToChecksum(checksums[table], values);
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
