import { Hono } from "hono";
import { Counter, collectDefaultMetrics, Gauge, Registry } from "prom-client";
import type { Engine } from "../engine/engine.ts";
import { type ChainProgress, isStale, lagOf } from "../engine/progress.ts";
import type { Feed } from "../feed/feed.ts";
import { undecodedCounts } from "./health.ts";

type Sample = [labels: Record<string, string>, value: number | undefined];

export function metricsRoute(engine: Engine, feed: Feed): Hono {
  const registry = new Registry();
  collectDefaultMetrics({ register: registry });

  /** The engine keeps the numbers, so each metric is filled afresh at every scrape. */
  function expose(
    name: string,
    help: string,
    labelNames: string[],
    sample: () => Sample[] | Promise<Sample[]>,
  ): void {
    const Metric = (name.endsWith("_total") ? Counter : Gauge) as typeof Counter;
    new Metric({
      name: `tidemark_${name}`,
      help,
      labelNames,
      registers: [registry],
      async collect() {
        const samples = await sample();
        this.reset();
        for (const [labels, value] of samples) if (value !== undefined) this.inc(labels, value);
      },
    });
  }

  const perChain = (
    name: string,
    help: string,
    read: (progress: ChainProgress) => number | undefined,
  ): void =>
    expose(name, help, ["chain"], () =>
      engine.progress.map((each) => [{ chain: each.chain.name }, read(each)]),
    );

  expose("ready", "1 once every chain has reached its head.", [], () => [
    [{}, Number(engine.phase === "ready")],
  ]);
  expose("feed_reads_total", "Feed pages read from the database.", [], () => [[{}, feed.reads]]);
  perChain("head_block", "The newest block that finality allows.", ({ head }) => head);
  perChain("indexed_block", "The last block whose rows are present.", ({ indexed }) => indexed?.number);
  perChain("lag_blocks", "Blocks between the index and the head.", lagOf);
  perChain("stale", "1 while the chain is stale.", (progress) => Number(isStale(progress)));
  perChain("events_total", "Events indexed by this process.", ({ events }) => events);
  for (const outcome of ["requests", "failures", "throttles"] as const) {
    expose(`rpc_${outcome}_total`, `RPC ${outcome} by origin.`, ["origin"], () =>
      engine.progress.flatMap(({ origins }) =>
        origins.map(({ label, counts }): Sample => [{ origin: label }, counts[outcome]]),
      ),
    );
  }
  expose("undecoded_logs", "Logs that did not decode as their event.", ["source", "event"], async () =>
    ((await undecodedCounts(engine)) ?? []).map(({ source, event, logs }) => [{ source, event }, logs]),
  );

  return new Hono().get("/metrics", async (c) =>
    c.body(await registry.metrics(), 200, { "content-type": registry.contentType }),
  );
}
