import { createHash } from "node:crypto";
import {
  type AbiEvent,
  encodeAbiParameters,
  type Hex,
  keccak256,
  numberToHex,
  pad,
  toEventSelector,
} from "viem";
import { erc20Abi } from "../../abis/erc20.ts";
import { memoize } from "../../src/shared/collections.ts";

export type Emitted = { address: Hex; topics: Hex[]; data: Hex; transactionHash?: Hex };
export type RawLog = Emitted & Record<"blockNumber" | "blockHash" | "logIndex" | "transactionHash", Hex>;
export type RawBlock = {
  block: Record<"number" | "hash" | "parentHash" | "timestamp" | "logsBloom", Hex> & {
    transactions: { hash: Hex }[];
  };
  logs: RawLog[];
};

export const hashOf = (...parts: unknown[]): Hex =>
  `0x${createHash("sha256").update(parts.join()).digest("hex")}`;
export const addressOf = (name: string | number) => hashOf("address", name).slice(0, 42) as Hex;

export const TOKEN = addressOf("token");

const selectorOf = memoize((event: AbiEvent) => toEventSelector(event));

/** A log of an event whose indexed arguments each fit a word. */
export function emit(address: Hex, event: AbiEvent, values: unknown[]): Emitted {
  const pairs = event.inputs.map((input, index) => ({ input, value: values[index] }));
  const encode = (list: typeof pairs) =>
    encodeAbiParameters(
      list.map(({ input }) => input),
      list.map(({ value }) => value),
    );
  const topics = pairs.filter(({ input }) => input.indexed).map((pair) => encode([pair]));
  return {
    address,
    topics: [selectorOf(event), ...topics],
    data: encode(pairs.filter(({ input }) => !input.indexed)),
  };
}

export const transfer = (
  from: string | number,
  to: string | number,
  value: bigint,
  address = TOKEN,
): Emitted => ({
  address,
  topics: [selectorOf(erc20Abi[0]), pad(addressOf(from)), pad(addressOf(to))],
  data: numberToHex(value, { size: 32 }),
});

const bloomBits = memoize((value: Hex) => {
  const hash = keccak256(value);
  return [2, 6, 10].reduce((bits, at) => bits | (1n << (BigInt(`0x${hash.slice(at, at + 4)}`) % 2048n)), 0n);
});

const bloomOf = (logs: Emitted[]) =>
  numberToHex(
    logs
      .flatMap(({ address, topics }) => [address, ...topics])
      .reduce((bloom, value) => bloom | bloomBits(value), 0n),
    { size: 256 },
  );

/** A chain in memory. Blocks before its first are empty, and are made up when asked for. */
export class MockChain {
  readonly byHash = new Map<Hex, RawBlock>();
  private canonical: RawBlock[] = [];

  constructor(
    readonly id = 999,
    first?: RawBlock,
  ) {
    this.adopt(first ?? this.build(0, pad("0x0"), []));
  }

  private get base() {
    return Number(this.canonical[0]?.block.number);
  }

  get head() {
    return this.base + this.canonical.length - 1;
  }

  private build(
    number: number,
    parentHash: Hex,
    emitted: Emitted[],
    hash = hashOf(this.id, parentHash, this.byHash.size),
  ): RawBlock {
    const header = { blockNumber: numberToHex(number), blockHash: hash };
    const logs = emitted.map((log, index) => ({
      ...header,
      logIndex: numberToHex(index),
      transactionIndex: numberToHex(index >> 1),
      transactionHash: hashOf(hash, index >> 1),
      ...log,
    }));
    const transactions = [...new Set(logs.map((log) => log.transactionHash))].map((hash) => ({ hash }));
    const timestamp = numberToHex(1_500_000_000 + number * 2);
    return {
      block: {
        number: header.blockNumber,
        hash,
        parentHash,
        timestamp,
        logsBloom: bloomOf(logs),
        transactions,
      },
      logs,
    };
  }

  /** Makes the block the head, and its ancestors canonical. */
  adopt(raw: RawBlock) {
    this.byHash.set(raw.block.hash, raw);
    const fork = [];
    for (
      let at: RawBlock | undefined = raw;
      at && this.canonical[Number(at.block.number) - this.base] !== at;
    ) {
      fork.unshift(at);
      at = this.byHash.get(at.block.parentHash);
    }
    if (this.canonical.length > 0) this.rewindTo(Number(raw.block.number) - fork.length);
    this.canonical.push(...fork);
  }

  mine(logs: Emitted[] = []) {
    this.adopt(this.build(this.head + 1, this.at(this.head)?.block.hash as Hex, logs));
    return this.head;
  }

  mineMany(count: number, logsOf: (number: number) => Emitted[] = () => []) {
    for (let i = 0; i < count; i++) this.mine(logsOf(this.head + 1));
    return this;
  }

  rewindTo(number: number) {
    this.canonical.length = number - this.base + 1;
  }

  at(number: number): RawBlock | undefined {
    if (number >= this.base) return this.canonical[number - this.base];
    const { parentHash, timestamp } = (this.canonical[0] as RawBlock).block;
    const hashAt = (height: number) => (height === this.base - 1 ? parentHash : hashOf("early", height));
    const raw = this.build(number, hashAt(number - 1), [], hashAt(number));
    return { ...raw, block: { ...raw.block, timestamp } };
  }

  logs(from = 0, to = this.head) {
    return this.canonical
      .slice(Math.max(from - this.base, 0), Math.max(to - this.base + 1, 0))
      .flatMap(({ logs }) => logs);
  }
}
