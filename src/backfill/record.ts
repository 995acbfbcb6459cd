import { promisify } from "node:util";
import { brotliCompress, brotliDecompress, constants } from "node:zlib";
import type { Hex } from "viem";
import type { Block } from "../chains/types.ts";

/** Stored with each record. A change to the layout below needs a new number and a reader for the old one. */
export const RECORD_FORMAT = 1;

type StoredLog = [index: number, txHash: Hex, address: Hex, topics: Hex[], data: Hex];
type StoredBlock = [number: number, hash: Hex, timestamp: number, logs: StoredLog[]];

const FAST = { params: { [constants.BROTLI_PARAM_QUALITY]: 1 }, chunkSize: 1 << 20 };

export function encodeRecord(blocks: Block[]): Promise<Buffer> {
  const stored = blocks.map(
    ({ number, hash, timestamp, logs }): StoredBlock => [
      number,
      hash,
      timestamp,
      logs.map(({ index, txHash, address, topics, data }) => [index, txHash, address, topics, data]),
    ],
  );
  return promisify(brotliCompress)(JSON.stringify(stored), FAST);
}

export async function decodeRecord(record: Uint8Array): Promise<Block[]> {
  const stored: StoredBlock[] = JSON.parse(String(await promisify(brotliDecompress)(record, FAST)));
  return stored.map(([number, hash, timestamp, logs]) => ({
    number,
    hash,
    timestamp,
    logs: logs.map(([index, txHash, address, topics, data]) => ({ index, txHash, address, topics, data })),
  }));
}
