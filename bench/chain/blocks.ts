import { createRandom } from "./random.ts";

const GENESIS_TIMESTAMP = 1_700_000_000;

export function blockTimestamp(number: number): number {
  return GENESIS_TIMESTAMP + number;
}

/** Looks random, but its first and last words XOR to the number, so finding a block by hash needs no index. */
export function blockHash(seed: number, number: number): string {
  const bytes = createRandom(seed, "blockHash", number).bytes(32);
  bytes.writeInt32BE(bytes.readInt32BE(0) ^ number, 28);
  return `0x${bytes.toString("hex")}`;
}

export function blockNumberOf(seed: number, hash: string): number | undefined {
  const number = (Number.parseInt(hash.slice(2, 10), 16) ^ Number.parseInt(hash.slice(-8), 16)) >>> 0;
  return blockHash(seed, number) === hash.toLowerCase() ? number : undefined;
}
