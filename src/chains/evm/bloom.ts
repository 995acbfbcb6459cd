import { type Hex, keccak256 } from "viem";
import { memoize } from "../../shared/collections.ts";

const BLOOM_DIGITS = 512;

/** Tests values against blooms, hashing each value once. */
export function createBloomTest(): (bloom: Hex, value: Hex) => boolean {
  const bitsOf = memoize((value: Hex) => {
    const hash = Buffer.from(keccak256(value, "bytes"));
    return [0, 2, 4].map((offset) => hash.readUInt16BE(offset) & 0x7ff);
  });
  // Bit 0 is the lowest of the last digit.
  return (bloom, value) =>
    bitsOf(value).every(
      (bit) => Number.parseInt(bloom.charAt(1 + BLOOM_DIGITS - (bit >> 2)), 16) & (1 << (bit & 3)),
    );
}
