import { setTimeout as sleep } from "node:timers/promises";
import type { Block, BlockRef, Chunk } from "../chains/types.ts";

/** Each page is indexed in one transaction. Larger ones fold more state changes into one write. */
const LOGS_PER_PAGE = 25_000;
/** On a slow RPC, rows should still appear as they arrive. */
const MAX_WAIT_MS = 2_000;

/** Cuts a scan into pages of whole blocks. The last page ends in `end`, whether or not that block has logs. */
export async function* pages(
  scan: AsyncGenerator<Chunk>,
  end: BlockRef,
  maxBlocks: number,
): AsyncGenerator<Block[]> {
  let page: Block[] = [];
  let logs = 0;
  let last: number | undefined;
  let overdue: Promise<undefined> | undefined;

  function turn(): Block[] {
    const full = page;
    [page, logs, overdue] = [[], 0, undefined];
    return full;
  }

  for (let next = scan.next(); ; ) {
    const step = await (overdue ? Promise.race([next, overdue]) : next);
    if (!step) {
      yield turn();
      continue;
    }
    if (step.done) break;
    for (const block of step.value.blocks) {
      overdue ??= sleep(MAX_WAIT_MS, undefined, { ref: false });
      page.push(block);
      last = block.number;
      logs += block.logs.length;
      if (logs >= LOGS_PER_PAGE || page.length === maxBlocks) yield turn();
    }
    next = scan.next();
  }
  if (last !== end.number)
    page.push({ number: end.number, hash: end.hash, timestamp: end.timestamp, logs: [] });
  if (page.length > 0) yield page;
}
