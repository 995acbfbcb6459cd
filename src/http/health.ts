import { setTimeout as sleep } from "node:timers/promises";
import { Hono } from "hono";
import { readUndecoded, type UndecodedCount } from "../database/bookkeeping.ts";
import type { Sql } from "../database/database.ts";
import { type ChainReport, lagOf, type Report, type Service } from "../deployments/service.ts";
import { version } from "../shared/version.ts";

const DATABASE_WAIT_MS = 1_000;

/** Null when the database does not answer in time. */
export const undecodedCounts = (read: Sql["query"], schema: string): Promise<UndecodedCount[] | null> =>
  Promise.race([
    readUndecoded(read, schema).catch(() => null),
    sleep(DATABASE_WAIT_MS, null, { ref: false }),
  ]);

const byChain = ({ chains }: Report, describe: (chain: ChainReport) => object): object =>
  Object.fromEntries(chains.map((chain) => [chain.name, describe(chain)]));

function statusOf({ id, indexed, head, stale, backfill }: ChainReport): object {
  return { id, block: indexed ?? { number: 0, timestamp: 0, hash: null }, head, stale, backfill };
}

const positionOf = (chain: ChainReport): object => ({
  chain_head_block: chain.head,
  indexed_block: chain.indexed?.number ?? null,
  lag_blocks: lagOf(chain),
});

const isDegraded = ({ stale, origins }: ChainReport): boolean =>
  stale || origins.some(({ counts, state }) => counts.omissions > 0 || state === "rejected");

function healthOf(chain: ChainReport, counts: UndecodedCount[] | null): object {
  const undecoded = counts?.filter(({ chainId }) => chainId === chain.id);
  return {
    chain_id: chain.id,
    status: isDegraded(chain) ? "degraded" : "ok",
    ...positionOf(chain),
    stale: chain.stale,
    halted: chain.halted,
    start_blocks: chain.startBlocks,
    undecoded_logs: undecoded?.reduce((sum, { logs }) => sum + logs, 0) ?? null,
    undecoded: undecoded?.map(({ source, event, logs }) => ({ source, event, logs })) ?? null,
    origins: chain.origins.map(({ counts, ...origin }) => ({ ...origin, omissions: counts.omissions })),
  };
}

/** These need no key, and answer from memory. */
export function openHealthRoutes({ report }: Pick<Service, "report">): Hono {
  return new Hono()
    .get("/health", (c) => c.json({ status: "ok" }))
    .get("/ready", (c) => (report().isReady ? c.json({ ready: true }) : c.json({ ready: false }, 503)))
    .get("/status", (c) => c.json(byChain(report(), statusOf)));
}

export function chainHealthRoute({ schema, report }: Service, read: Sql["query"]): Hono {
  return new Hono().get("/v1/health", async (c) => {
    const counts = await undecodedCounts(read, schema);
    const current = report();
    const { chains, holdsViews } = current;
    const problem = current.problem ?? (counts ? null : "the tables cannot be read");
    const worst = chains.reduce((a, b) => ((lagOf(b) ?? Infinity) > (lagOf(a) ?? Infinity) ? b : a));
    return c.json({
      status: problem || chains.some(isDegraded) ? "degraded" : "ok",
      version,
      uptime_sec: Math.floor(process.uptime()),
      ...positionOf(worst),
      stale: chains.some(({ stale }) => stale),
      problem,
      deployment: { schema, holds_views: holdsViews },
      chains: byChain(current, (chain) => healthOf(chain, counts)),
    });
  });
}
