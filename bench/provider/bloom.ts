import { type Hex, keccak256 } from "viem";
import { TOKEN } from "../chain/spec.ts";
import type { TokenEvent } from "../chain/token.ts";
import { SELECTORS, word } from "./encoding.ts";

const BLOOM_BYTES = 256;

function bloomBits(value: string): number[] {
  const hash = Buffer.from(keccak256(value as Hex, "bytes"));
  return [0, 2, 4].map((offset) => hash.readUInt16BE(offset) % (BLOOM_BYTES * 8));
}

/** Hashes everything in `allEvents` once, so that the bloom of any subset costs no keccak. */
export function createBloom(allEvents: TokenEvent[]): (events: TokenEvent[]) => string {
  const bits = new Map([[TOKEN, bloomBits(TOKEN)]]);
  for (const [name, selector] of Object.entries(SELECTORS)) bits.set(name, bloomBits(selector));
  for (const { from, to } of allEvents) {
    for (const account of [from, to]) {
      if (!bits.has(account)) bits.set(account, bloomBits(`0x${word(account)}`));
    }
  }

  const bloom = Buffer.alloc(BLOOM_BYTES);
  return (events) => {
    bloom.fill(0);
    for (const { name, from, to } of events) {
      for (const key of [TOKEN, name, from, to]) {
        for (const bit of bits.get(key) ?? []) {
          const offset = BLOOM_BYTES - 1 - (bit >> 3);
          bloom[offset] = (bloom[offset] as number) | (1 << (bit & 7));
        }
      }
    }
    return `0x${bloom.toString("hex")}`;
  };
}
