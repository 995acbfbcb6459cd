import type { Pass } from "./indexers/indexer.ts";
import type { Measurement } from "./measure.ts";
import { median } from "./statistics.ts";

/** The medians of one pass's runs, each figure on its own. */
export type Summary = {
  pass: Pass;
  /** In every run. */
  finished: boolean;
  seconds: number;
  events: number;
  eventsPerSecond: number;
  lastBlock: number;
  requests: number;
  calls: number;
  callsByMethod: [method: string, calls: number][];
  peakBytes: number | undefined;
};

export function summarize(measurements: Measurement[]): Summary[] {
  return [...new Set(measurements.map(({ pass }) => pass))].map((pass) => {
    const runs = measurements.filter((run) => run.pass === pass);
    const medianOf = (figure: (run: Measurement) => number) => median(runs.map(figure));
    const methods = [...new Set(runs.flatMap(({ usage }) => Object.keys(usage.calls)))].sort();
    return {
      pass,
      finished: runs.every((run) => run.finished),
      seconds: medianOf((run) => run.seconds),
      events: medianOf((run) => run.events),
      eventsPerSecond: medianOf((run) => run.events / run.seconds),
      lastBlock: medianOf((run) => run.lastBlock),
      requests: medianOf(({ usage }) => usage.requests),
      calls: medianOf(({ usage }) => Object.values(usage.calls).reduce((sum, calls) => sum + calls, 0)),
      callsByMethod: methods.map((method) => [method, medianOf(({ usage }) => usage.calls[method] ?? 0)]),
      peakBytes: medianOf((run) => run.peakBytes ?? 0) || undefined,
    };
  });
}
