import { countLogs } from "../chains/blocks.ts";
import type { Block, Chunk } from "../chains/types.ts";

/** Gathers consecutive chunks into ranges that are worth a row in the cache. */
export type Collector = {
  /** Waits only when an earlier range is still being written. */
  add(chunk: Chunk): Promise<void>;
  flush(): Promise<void>;
};

const LOGS_PER_RANGE = 4_000;

export function createCollector(
  start: number,
  maxAgeMs: number,
  write: (from: number, chunk: Chunk) => Promise<void>,
): Collector {
  let [from, to, logs] = [start, start - 1, 0];
  let timer: NodeJS.Timeout | undefined;
  let blocks: Block[] = [];
  let writing: Promise<void> = Promise.resolve();

  /** Starts to write what is gathered, and returns the write before it. */
  function startWrite(): Promise<void> {
    const [earlier, first, chunk] = [writing, from, { to, blocks }];
    clearTimeout(timer);
    [from, logs, blocks, timer] = [to + 1, 0, [], undefined];
    if (first <= chunk.to) writing = earlier.then(() => write(first, chunk));
    // The failure is not lost: the next call awaits this promise.
    writing.catch(() => {});
    return earlier;
  }

  return {
    async add(chunk) {
      to = chunk.to;
      for (const block of chunk.blocks) blocks.push(block);
      logs += countLogs(chunk.blocks);
      timer ??= setTimeout(startWrite, maxAgeMs);
      if (logs >= LOGS_PER_RANGE) await startWrite();
    },
    async flush() {
      await startWrite();
      await writing;
    },
  };
}
