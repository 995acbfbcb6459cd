import { type Collector, createCollector } from "../backfill/collector.ts";
import { filterLogs } from "../chains/blocks.ts";
import { logsByHash } from "../chains/evm/block-logs.ts";
import { fetchHeaders } from "../chains/evm/headers.ts";
import { DeepReorgError } from "../chains/evm/identity.ts";
import { createLiveLogs } from "../chains/evm/live-logs.ts";
import { fetchHead } from "../chains/evm/origins.ts";
import { createPacer } from "../chains/evm/pacer.ts";
import { createFollower, type LiveBlock } from "../chains/follower.ts";
import { planSpans } from "../chains/selection.ts";
import type { Block, BlockRef } from "../chains/types.ts";
import { messageOf } from "../shared/errors.ts";
import { log } from "../shared/log.ts";
import type { ChainReader } from "./chain-reader.ts";
import { isStale } from "./progress.ts";

type Options = {
  start: BlockRef;
  deliver(block: LiveBlock, replaces: number): Promise<void>;
  /** Called once, when the chain is first indexed up to its head. */
  onCaughtUp(): void;
  onShutdown(task: () => Promise<void>): void;
};

/** Blocks that were not cached yet are only fetched again, so this can be long and keep the cache's rows few. */
const CACHE_EVERY_MS = 600_000;

function cacheSettledBlocks({ cache, interests }: ChainReader, start: number): Collector {
  return createCollector(start, CACHE_EVERY_MS, async (first, { to: last, blocks }) => {
    try {
      await cache.raiseAnchor(blocks.at(-1) as Block);
      const spans = [interests.announcements, interests.events].flatMap((wanted) =>
        planSpans(wanted, [], first, last),
      );
      for (const { from, to, missing } of spans) {
        for (const selection of missing) {
          const { matches } = interests.queryFor(selection);
          const own = filterLogs(
            blocks,
            (log, number) => number >= from && number <= to && matches(log, number),
          );
          await cache.write(selection, from, { to, blocks: own });
        }
      }
    } catch (error) {
      log.warn(`Blocks ${first} to ${last} were indexed but not cached: ${messageOf(error)}`);
    }
  });
}

/** Follows the head until every source has ended. */
export async function followChain(
  reader: ChainReader,
  { start, deliver, onCaughtUp, onShutdown }: Options,
): Promise<void> {
  const { chain, pool, progress, lastBlock } = reader;
  const settled = cacheSettledBlocks(reader, start.number + 1);
  onShutdown(settled.flush);
  const readLiveLogs = createLiveLogs(pool, reader.interests, reader.scanners);
  let announced: Promise<Block[]> | undefined;
  const follower = createFollower({
    start,
    reorgWindow: chain.reorgWindow,
    tooDeep: (block) => new DeepReorgError(chain, block),
    readHeaders: (numbers) => fetchHeaders(pool, numbers),
    readLogs: async (headers, rivals) => readLiveLogs(headers, rivals, (await announced)?.[0]),
    settle: (block) => settled.add({ to: block.number, blocks: [block] }),
    deliver(block, replaces) {
      if (replaces > 0) log.info(`${chain.name}: a reorg replaces ${replaces} block(s) from ${block.number}`);
      return deliver(block, replaces);
    },
  });
  const waitForHead = createPacer(chain, pool);
  let hasCaughtUp = false;
  progress.pass = undefined;

  // Ponder keeps every chain's rollback data until this one's last block is settled, which takes it two windows.
  const stopAt = start.number >= lastBlock ? lastBlock : lastBlock + 2 * chain.reorgWindow;

  for (;;) {
    const askedAt = Date.now();
    const head = await (hasCaughtUp ? fetchHead(pool, chain) : reader.bestHead());
    const target = head.number > stopAt ? await reader.header(stopAt) : head;
    progress.head = Math.max(Math.min(head.number, lastBlock), progress.indexed?.number ?? 0);
    const isAtTarget = await follower.advanceTo(target).catch(async (error) => {
      // This raises the cache's anchor to an orphan, which keeps every deployment off it until a repair.
      await settled.flush();
      throw error;
    });
    if (isAtTarget) {
      progress.freshAt = target.number === stopAt ? Infinity : askedAt;
      if (!hasCaughtUp && !isStale(progress)) {
        hasCaughtUp = true;
        onCaughtUp();
      }
      if (target.number === stopAt) return log.info(`${chain.name}: every source has reached its end block`);
    }
    const hash = await waitForHead();
    // The announced block's logs are fetched while the origins confirm that it is the head.
    announced = hash && chain.finality === "latest" ? logsByHash(pool, hash) : undefined;
    // A failure is not lost: the pool repeats it to the next job.
    announced?.catch(() => {});
  }
}
