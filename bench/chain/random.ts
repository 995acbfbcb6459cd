export type Random = {
  /** In [0, 1). */
  fraction(): number;
  /** An integer in [0, bound). */
  below(bound: number): number;
  bytes(length: number): Buffer;
  hex(length: number): string;
};

const STREAMS = { workload: 1, blockHash: 2, noise: 3 };

/** A bijection on 32 bits in which every input bit affects every output bit. */
function scramble(word: number): number {
  const once = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return twice ^ (twice >>> 16);
}

/** Cheap to create, so that item `index` of a stream can be derived on request rather than stored. */
export function createRandom(seed: number, stream: keyof typeof STREAMS, index = 0): Random {
  const key = scramble(scramble(seed) + STREAMS[stream]);
  const salt = scramble(key ^ index);
  let counter = 0;
  const word = () => scramble(scramble(key + ++counter) ^ salt);
  const fraction = () => (word() >>> 0) / 2 ** 32;
  const bytes = (length: number) => {
    const buffer = Buffer.allocUnsafe(Math.ceil(length / 4) * 4);
    for (let offset = 0; offset < length; offset += 4) buffer.writeInt32BE(word(), offset);
    return buffer.subarray(0, length);
  };
  return {
    fraction,
    below: (bound) => Math.floor(fraction() * bound),
    bytes,
    hex: (length) => `0x${bytes(length).toString("hex")}`,
  };
}
