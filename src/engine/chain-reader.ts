import type { Anchor, LogCache } from "../backfill/cache.ts";
import { withDoubt } from "../backfill/doubt.ts";
import { pages } from "../backfill/pager.ts";
import { readRange } from "../backfill/read-range.ts";
import { fetchHeader } from "../chains/evm/headers.ts";
import { createIdentity, DeepReorgError } from "../chains/evm/identity.ts";
import { createInterests, type Interests } from "../chains/evm/interests.ts";
import { createLogScanners, type LogScanners } from "../chains/evm/logs.ts";
import { createEvmPool, fetchHead } from "../chains/evm/origins.ts";
import { withSecondOpinion } from "../chains/evm/second-opinion.ts";
import { createVerifier } from "../chains/evm/verify.ts";
import type { Pool } from "../chains/pool/pool.ts";
import { scan } from "../chains/pool/scan.ts";
import type { Block, Chunk, Header, Selection } from "../chains/types.ts";
import type { Chain } from "../declaration/chain.ts";
import type { ProjectSource } from "../modules/project.ts";
import { checkStartBlocks } from "../start-blocks/index.ts";
import type { ChainProgress, Pass } from "./progress.ts";

/** One chain as its sources want it: headers from the origins, and settled logs through the cache. */
export type ChainReader = {
  chain: Chain;
  pool: Pool;
  cache: LogCache;
  interests: Interests;
  scanners: LogScanners;
  progress: ChainProgress;
  firstBlock: number;
  /** Infinity unless every source has an end block. */
  lastBlock: number;
  /** Admits the origins, and gives the newest block that no reorg may replace: the last to be backfilled. */
  open(): Promise<Header>;
  /** The highest head among the origins. */
  bestHead(): Promise<Header>;
  header(number: number): Promise<Header>;
  /** Pages of the settled blocks `from` to `to`. Calls must come in chain order. */
  backfill(from: number, to: number, maxBlocks: number): AsyncGenerator<Block[]>;
};

export function createChainReader(chain: Chain, sources: ProjectSource[], shared: LogCache): ChainReader {
  const cache = withDoubt(shared);
  const identity = createIdentity(chain, cache);
  const pool = createEvmPool(chain, identity);
  const interests = createInterests(
    sources.flatMap(({ subscriptions, startBlock: from, endBlock: to }) =>
      subscriptions.map(({ emitter, event }) => ({ emitter, event, from, to })),
    ),
  );
  const scanners = createLogScanners(pool);
  const settledScanner = withSecondOpinion(pool, scanners, createVerifier(pool));
  const progress: ChainProgress = { chain, origins: pool.origins, events: 0, startBlocks: {} };
  const lastBlock = Math.max(...sources.map(({ endBlock }) => endBlock));
  let nextAnnouncement = Math.min(...interests.announcements.map(({ from }) => from));

  async function bestHead(): Promise<Header> {
    const heads = await Promise.all(pool.usable().map(() => fetchHead(pool, chain)));
    const best = heads.reduce((best, head) => (head.number > best.number ? head : best));
    progress.head = Math.min(best.number, lastBlock);
    return best;
  }

  async function requireCanonical(block: Anchor | undefined): Promise<void> {
    if (block && (await fetchHeader(pool, block.number)).hash !== block.hash)
      throw new DeepReorgError(chain, block.number);
  }

  /** Rows can be ahead of the cache after a crash. The anchor is all that a repair looks at, so it must show their fate. */
  async function requireCanonicalRows(): Promise<void> {
    const { indexed } = progress;
    await requireCanonical(indexed).catch(async (error) => {
      if (indexed && error instanceof DeepReorgError) await cache.raiseAnchor(indexed);
      throw error;
    });
  }

  async function* fetch(selection: Selection, from: number, to: number): AsyncGenerator<Chunk> {
    let next = from;
    for await (const chunk of scan(settledScanner(interests.queryFor(selection)), from, to)) {
      if (chunk.isUnconfirmed && progress.pass?.seeking === "children") cache.doubtChildrenFrom(next);
      next = chunk.to + 1;
      yield chunk;
    }
  }

  async function* pass(seeking: Pass["seeking"], from: number, to: number): AsyncGenerator<Chunk> {
    const current: Pass = { seeking, from, to, at: from - 1, startedAt: Date.now() };
    progress.pass = current;
    const wanted = seeking === "children" ? interests.announcements : interests.events;
    for await (const chunk of readRange({ cache, fetch }, wanted, from, to)) {
      current.at = chunk.to;
      yield chunk;
    }
  }

  return {
    chain,
    pool,
    cache,
    interests,
    scanners,
    progress,
    firstBlock: Math.min(...sources.map(({ startBlock }) => startBlock)),
    lastBlock,
    header: (number) => fetchHeader(pool, number),

    bestHead,

    async open() {
      await pool.open();
      const [head, startBlocks] = await Promise.all([
        bestHead(),
        checkStartBlocks(pool, sources),
        requireCanonicalRows(),
      ]);
      progress.startBlocks = startBlocks;
      if (identity.genesis) await cache.pinGenesis(identity.genesis);
      const settled = Math.min(head.number - chain.reorgWindow, lastBlock);
      return fetchHeader(pool, Math.max(settled, progress.indexed?.number ?? 0));
    },

    async *backfill(from, to, maxBlocks) {
      const end = await fetchHeader(pool, to);
      // Checked after `end` was read, so that the anchor never moves from one history to another.
      await Promise.all([cache.anchor().then(requireCanonical), requireCanonicalRows()]);
      await cache.raiseAnchor(end);
      // Children are kept only in memory, so this pass also restores them from the cache after a restart.
      if (nextAnnouncement <= to) {
        for await (const { blocks } of pass("children", nextAnnouncement, to)) interests.learn(blocks);
        nextAnnouncement = to + 1;
      }
      yield* pages(pass("events", from, to), end, maxBlocks);
    },
  };
}
