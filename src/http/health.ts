import { setTimeout as sleep } from "node:timers/promises";
import { Hono } from "hono";
import type { UndecodedCount } from "../database/bookkeeping.ts";
import type { Engine } from "../engine/engine.ts";
import { type ChainProgress, isStale, lagOf, reportPass } from "../engine/progress.ts";
import { version } from "../shared/version.ts";

const DATABASE_WAIT_MS = 1_500;

/** Null when the database does not answer in time. */
export const undecodedCounts = (engine: Engine): Promise<UndecodedCount[] | null> =>
  Promise.race([engine.undecoded().catch(() => null), sleep(DATABASE_WAIT_MS, null, { ref: false })]);

const byChain = <T>({ progress }: Engine, describe: (chain: ChainProgress) => T): Record<string, T> =>
  Object.fromEntries(progress.map((each) => [each.chain.name, describe(each)]));

function statusOf(progress: ChainProgress): object {
  const { chain, indexed, head, pass, events } = progress;
  return {
    id: chain.id,
    block: indexed ?? { number: 0, timestamp: 0, hash: null },
    head: head ?? null,
    stale: isStale(progress),
    backfill: pass
      ? { seeking: pass.seeking, from: pass.from, to: pass.to, at: pass.at, ...reportPass(pass, events) }
      : null,
  };
}

const positionOf = (progress: ChainProgress): object => ({
  chain_head_block: progress.head ?? null,
  indexed_block: progress.indexed?.number ?? null,
  lag_blocks: lagOf(progress) ?? null,
});

function healthOf(progress: ChainProgress, counts: UndecodedCount[] | null): object {
  const undecoded = counts?.filter(({ chainId }) => chainId === progress.chain.id);
  return {
    chain_id: progress.chain.id,
    status: isStale(progress) ? "degraded" : "ok",
    ...positionOf(progress),
    stale: isStale(progress),
    halted: progress.halted ?? null,
    undecoded_logs: undecoded?.reduce((sum, { logs }) => sum + logs, 0) ?? null,
    undecoded: undecoded?.map(({ source, event, logs }) => ({ source, event, logs })) ?? null,
    origins: progress.origins.map(({ label, state, rejection, lastError }) => ({
      origin: label,
      state,
      error: rejection?.message ?? lastError ?? null,
    })),
  };
}

/** These need no key, and answer from memory. */
export function openHealthRoutes(engine: Engine): Hono {
  return new Hono()
    .get("/health", (c) => c.json({ status: "ok" }))
    .get("/ready", (c) => c.json({ ready: engine.phase === "ready" }, engine.phase === "ready" ? 200 : 503))
    .get("/status", (c) => c.json(byChain(engine, statusOf)));
}

export function chainHealthRoute(engine: Engine): Hono {
  return new Hono().get("/v1/health", async (c) => {
    const counts = await undecodedCounts(engine);
    const stale = engine.progress.some(isStale);
    const worst = engine.progress.reduce((a, b) => ((lagOf(b) ?? Infinity) > (lagOf(a) ?? Infinity) ? b : a));
    return c.json({
      status: stale || !counts ? "degraded" : "ok",
      version,
      uptime_sec: Math.floor(process.uptime()),
      ...positionOf(worst),
      stale,
      chains: byChain(engine, (progress) => healthOf(progress, counts)),
    });
  });
}
