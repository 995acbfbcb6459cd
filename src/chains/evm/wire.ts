import { type Hex, zeroHash } from "viem";
import { RpcError } from "../pool/rpc-error.ts";
import type { Block, Header, Log } from "../types.ts";

/** What `eth_getLogs` was asked. An absent list matches anything. */
export type LogFilter = { addresses?: Hex[]; topics?: Hex[]; from: number; to: number };

type Fields = Record<string, unknown>;

const HEX = /^0x[\da-f]*$/;

export const toQuantity = (value: number): Hex => `0x${value.toString(16)}`;

const invalid = (what: string): RpcError => new RpcError("broken", `invalid reply: ${what}`);

/** Some nodes send a JSON number where the standard says hex. */
export function quantity(value: unknown, what: string): number {
  const number = typeof value === "string" && value !== "" ? Number(value) : value;
  if (Number.isSafeInteger(number) && (number as number) >= 0) return number as number;
  throw invalid(`${what} is not a number`);
}

function hex(value: unknown, what: string, bytes?: number): Hex {
  if (typeof value === "string" && (bytes ? value.length === 2 + bytes * 2 : value.length % 2 === 0)) {
    if (HEX.test(value)) return value as Hex;
    if (HEX.test(value.toLowerCase())) return value.toLowerCase() as Hex;
  }
  throw invalid(`${what} is not ${bytes ? `${bytes} bytes of hex` : "hex"}`);
}

export function parseHeader(reply: unknown, expected?: number): Header {
  const block = Object(reply) as Fields;
  const number = quantity(block.number, "a block's number");
  if (expected !== undefined && number !== expected)
    throw invalid(`block ${number} came for block ${expected}`);
  return {
    number,
    hash: hex(block.hash, "a block's hash", 32),
    parentHash: hex(block.parentHash, "a block's parentHash", 32),
    timestamp: quantity(block.timestamp, "a block's timestamp"),
    bloom: hex(block.logsBloom ?? "0x", "a block's logsBloom"),
  };
}

function parseLog(log: Fields): Log {
  if (!Array.isArray(log.topics) || log.topics.length > 4)
    throw invalid("a log's topics are not a list of up to 4");
  return {
    index: quantity(log.logIndex, "a log's logIndex"),
    txHash: hex(log.transactionHash ?? zeroHash, "a log's transactionHash", 32),
    address: hex(log.address, "a log's address", 20),
    topics: log.topics.map((topic) => hex(topic, "a log's topic", 32)),
    data: hex(log.data, "a log's data"),
  };
}

/** Some origins cut a reply at a round number of logs and say nothing, so its last block may be incomplete. */
export const mayBeCut = (reply: unknown): boolean =>
  Array.isArray(reply) && reply.length > 0 && reply.length % 1000 === 0;

/** Sorts the block's logs and drops exact repeats. */
function putInOrder(block: Block): void {
  const { logs } = block;
  if (logs.every((log, i) => i === 0 || (logs[i - 1] as Log).index < log.index)) return;
  logs.sort((a, b) => a.index - b.index);
  block.logs = logs.filter((log, i) => {
    const previous = logs[i - 1];
    if (previous?.index !== log.index) return true;
    if (JSON.stringify(previous) === JSON.stringify(log)) return false;
    throw invalid(`block ${block.number} has two different logs at index ${log.index}`);
  });
}

/**
 * The logs of a reply by block, once checked for range, filter, duplicates and one hash per block.
 * A block's timestamp is 0 unless all of its logs give the same one.
 */
export function parseLogs(reply: unknown, filter: LogFilter): Block[] {
  if (!Array.isArray(reply)) throw invalid("the logs are not a list");
  const addresses = filter.addresses && new Set(filter.addresses);
  const topics = filter.topics && new Set<Hex | undefined>(filter.topics);
  const blocks = new Map<number, Block>();

  for (const item of reply) {
    const fields = Object(item) as Fields;
    if (fields.removed === true) continue;
    const log = parseLog(fields);
    const number = quantity(fields.blockNumber, "a log's blockNumber");
    if (number < filter.from || number > filter.to) {
      throw invalid(`a log of block ${number} came for blocks ${filter.from} to ${filter.to}`);
    }
    if (addresses?.has(log.address) === false || topics?.has(log.topics[0]) === false) {
      throw invalid(`a log of block ${number} does not match the filter`);
    }

    const timestamp = Number(fields.blockTimestamp) || 0;
    const block = blocks.get(number);
    if (!block) {
      blocks.set(number, {
        number,
        hash: hex(fields.blockHash, "a log's blockHash", 32),
        timestamp,
        logs: [log],
      });
      continue;
    }
    if (fields.blockHash !== block.hash && hex(fields.blockHash, "a log's blockHash", 32) !== block.hash) {
      throw invalid(`the logs of block ${number} name two block hashes`);
    }
    if (timestamp !== block.timestamp) block.timestamp = 0;
    block.logs.push(log);
  }

  const ordered = [...blocks.values()].sort((a, b) => a.number - b.number);
  ordered.forEach(putInOrder);
  return ordered;
}
