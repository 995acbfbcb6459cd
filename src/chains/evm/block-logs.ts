import type { Hex } from "viem";
import { callMany } from "../pool/call-many.ts";
import type { Pool } from "../pool/pool.ts";
import { isFailure, RpcError } from "../pool/rpc-error.ts";
import type { Block, BlockRef } from "../types.ts";
import { missingBlock } from "./headers.ts";
import { mayBeCut, parseHeader, parseLogs, toQuantity } from "./wire.ts";

/** All logs of the canonical block, from its receipts one by one: the way in when they exceed an origin's reply size. */
export async function logsFromReceipts(pool: Pool, number: number): Promise<Block[]> {
  const range = { from: number, to: number };
  for (;;) {
    const { hash, timestamp, transactions } = await pool.run(number, async (origin) => {
      const reply = await origin.transport.call("eth_getBlockByNumber", [toQuantity(number), false]);
      if (reply === null) throw missingBlock(origin, number);
      const { transactions } = reply as { transactions?: unknown };
      if (!Array.isArray(transactions)) throw new RpcError("broken", `block ${number} lists no transactions`);
      return { ...parseHeader(reply, number), transactions };
    });
    const receipts = await callMany(pool, transactions, {
      block: number,
      call: (txHash) => ["eth_getTransactionReceipt", [txHash]],
      parse(reply) {
        const { blockHash, logs } = Object(reply) as { blockHash?: string; logs?: unknown };
        if (blockHash?.toLowerCase() !== hash) return undefined;
        parseLogs(logs, range);
        return logs;
      },
    });
    // Even with no logs the block is named, so that the caller can tell whether it is the one that was meant.
    if (!receipts.includes(undefined))
      return [{ number, hash, timestamp, logs: parseLogs(receipts.flat(), range)[0]?.logs ?? [] }];
    // The block was replaced meanwhile, or the origin has no receipts for it.
    const error = new RpcError("broken", `receipts of block ${number} are missing`);
    for (const origin of pool.usable()) pool.blame(origin, error);
  }
}

/** All logs of the block with this hash, which rules out an answer from another fork. Empty when that fails. */
export const logsByHash = (pool: Pool, hash: Hex, knownNumber = 0): Promise<Block[]> =>
  pool.run(knownNumber, async ({ transport }) => {
    try {
      const reply = await transport.call("eth_getLogs", [{ blockHash: hash }]);
      return mayBeCut(reply) ? [] : parseLogs(reply, { from: 0, to: Infinity });
    } catch (error) {
      if (isFailure(error, "refused")) return [];
      throw error;
    }
  });

/** All logs of a block that is known to have some. */
export async function logsOfBlock(pool: Pool, { number, hash }: BlockRef): Promise<Block[]> {
  const blocks = await logsByHash(pool, hash, number);
  // Monad answers a hash that it does not know with an empty list.
  return blocks.length > 0 ? blocks : logsFromReceipts(pool, number);
}
