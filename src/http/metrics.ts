import { Hono } from "hono";
import { Counter, collectDefaultMetrics, Gauge, Registry } from "prom-client";
import type { Sql } from "../database/database.ts";
import { type ChainReport, lagOf, type Service } from "../deployments/service.ts";
import type { Feed } from "../feed/feed.ts";
import { undecodedCounts } from "./health.ts";

type Sample = [labels: Record<string, string>, value: number | null | undefined];

/** Collected once, since a process may serve several deployments in turn. */
let processMetrics: Registry | undefined;

export function metricsRoute({ schema, report }: Service, read: Sql["query"], feed: Feed): Hono {
  if (!processMetrics) {
    processMetrics = new Registry();
    collectDefaultMetrics({ register: processMetrics });
  }
  const registry = Registry.merge([processMetrics]);

  /** The report holds the numbers, so each metric is filled afresh at every scrape. */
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
        for (const [labels, value] of samples) if (typeof value === "number") this.inc(labels, value);
      },
    });
  }

  const perChain = (
    name: string,
    help: string,
    read: (chain: ChainReport) => number | null | undefined,
  ): void =>
    expose(name, help, ["chain"], () => report().chains.map((each) => [{ chain: each.name }, read(each)]));

  expose("ready", "1 once every chain has reached its head.", [], () => [[{}, Number(report().isReady)]]);
  expose("feed_reads_total", "Feed pages read from the database.", [], () => [[{}, feed.reads]]);
  perChain("head_block", "The newest block that finality allows.", ({ head }) => head);
  perChain("indexed_block", "The last block whose rows are present.", ({ indexed }) => indexed?.number);
  perChain("lag_blocks", "Blocks between the index and the head.", lagOf);
  perChain("stale", "1 while the chain is stale.", ({ stale }) => Number(stale));
  perChain("halted", "1 while the chain waits for a repair.", ({ halted }) => Number(halted !== null));
  perChain("events_total", "Events indexed by this process.", ({ events }) => events);
  for (const outcome of ["requests", "failures", "throttles", "omissions"] as const) {
    expose(`rpc_${outcome}_total`, `RPC ${outcome} by origin.`, ["origin"], () =>
      report().chains.flatMap(({ origins }) =>
        origins.map(({ origin, counts }): Sample => [{ origin }, counts[outcome]]),
      ),
    );
  }
  expose("undecoded_logs", "Logs that did not decode as their event.", ["source", "event"], async () =>
    ((await undecodedCounts(read, schema)) ?? []).map(({ source, event, logs }) => [{ source, event }, logs]),
  );

  return new Hono().get("/metrics", async (c) =>
    c.body(await registry.metrics(), 200, { "content-type": registry.contentType }),
  );
}
