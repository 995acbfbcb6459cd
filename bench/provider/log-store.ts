import { blockHash, blockTimestamp } from "../chain/blocks.ts";
import { generateLogs, type TokenLog } from "../chain/logs.ts";
import { type ChainSpec, TOKEN } from "../chain/spec.ts";
import { quantity, topicsOf, word } from "./encoding.ts";

/** A log whose JSON, with a comma before it, is bytes `start` to `end` of `page`. */
export type StoredLog = { log: TokenLog; page: Buffer; start: number; end: number };

export type LogStore = {
  all: StoredLog[];
  /** Both ends are included. */
  inBlocks(from: number, to: number): StoredLog[];
};

const PAGE_BYTES = 16 * 2 ** 20;

function renderLog(chain: ChainSpec, log: TokenLog): string {
  return JSON.stringify({
    address: TOKEN,
    topics: topicsOf(log.event),
    data: `0x${word(log.event.value)}`,
    blockHash: blockHash(chain.seed, log.block),
    blockNumber: quantity(log.block),
    blockTimestamp: chain.logTimestamps ? quantity(blockTimestamp(log.block)) : undefined,
    transactionHash: log.txHash,
    transactionIndex: quantity(log.txIndex),
    logIndex: quantity(log.logIndex),
    removed: false,
  });
}

/** Renders every log up front: the provider shares its cores with the indexer that is being timed. */
export function createLogStore(chain: ChainSpec): LogStore {
  const all: StoredLog[] = [];
  let page = Buffer.alloc(0);
  let end = 0;
  for (const log of generateLogs(chain)) {
    const json = `,${renderLog(chain, log)}`;
    if (end + json.length > page.length) {
      page = Buffer.alloc(PAGE_BYTES);
      end = 0;
    }
    const start = end;
    end += page.write(json, start, "latin1");
    all.push({ log, page, start, end });
  }

  function countBefore(block: number): number {
    let [low, high] = [0, all.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((all[middle] as StoredLog).log.block < block) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  return { all, inBlocks: (from, to) => all.slice(countBefore(from), countBefore(to + 1)) };
}

/** A JSON array of the logs, as views of their pages. Neighbours share one view. */
export function renderLogs(logs: StoredLog[]): (string | Buffer)[] {
  const runs: StoredLog[] = [];
  for (const stored of logs) {
    const run = runs.at(-1);
    if (run?.page === stored.page && run.end === stored.start) run.end = stored.end;
    else runs.push({ ...stored });
  }
  const skipFirstComma = (index: number) => (index === 0 ? 1 : 0);
  return [
    "[",
    ...runs.map((run, index) => run.page.subarray(run.start + skipFirstComma(index), run.end)),
    "]",
  ];
}
