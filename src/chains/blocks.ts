import { groupBy } from "../shared/collections.ts";
import type { Block, Log } from "./types.ts";

export const countLogs = (blocks: readonly Block[]): number =>
  blocks.reduce((sum, { logs }) => sum + logs.length, 0);

/** The blocks that still have logs once `keep` has chosen among them. */
export function filterLogs(
  blocks: readonly Block[],
  keep: (log: Log, blockNumber: number) => boolean,
): Block[] {
  return blocks.flatMap((block) => {
    const logs = block.logs.filter((log) => keep(log, block.number));
    return logs.length > 0 ? [{ ...block, logs }] : [];
  });
}

/** Lists of blocks as one, in chain order. A log that several lists hold appears once. */
export function mergeBlocks(lists: readonly Block[][]): Block[] {
  const filled = lists.filter((list) => list.length > 0);
  if (filled.length <= 1) return filled[0] ?? [];
  const merged = [...groupBy(filled.flat(), ({ number }) => number).values()].map((copies): Block => {
    const [first] = copies;
    if (copies.length === 1) return first;
    if (copies.some(({ hash }) => hash !== first.hash)) {
      throw new Error(`Block ${first.number} was read with two different hashes.`);
    }
    const byIndex = new Map(copies.flatMap(({ logs }) => logs.map((log) => [log.index, log] as const)));
    return { ...first, logs: [...byIndex.values()].sort((a, b) => a.index - b.index) };
  });
  return merged.sort((a, b) => a.number - b.number);
}
