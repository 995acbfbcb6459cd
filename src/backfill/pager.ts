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
  let since = Date.now();
  let last: number | undefined;

  function* turn(): Generator<Block[]> {
    yield page;
    [page, logs, since] = [[], 0, Date.now()];
  }

  for await (const { blocks } of scan) {
    for (const block of blocks) {
      page.push(block);
      last = block.number;
      logs += block.logs.length;
      if (logs >= LOGS_PER_PAGE || page.length === maxBlocks) yield* turn();
    }
    if (page.length > 0 && Date.now() - since >= MAX_WAIT_MS) yield* turn();
  }
  if (last !== end.number)
    page.push({ number: end.number, hash: end.hash, timestamp: end.timestamp, logs: [] });
  if (page.length > 0) yield page;
}
