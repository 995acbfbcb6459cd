import type { ChainSpec } from "./chain/spec.ts";
import { count, describeMachine, markdownTable, mebibytes, times, verdict } from "./format.ts";
import { envio } from "./indexers/envio.ts";
import { ponder } from "./indexers/ponder.ts";
import { tidemarkCold } from "./indexers/tidemark.ts";
import type { Results } from "./measure.ts";
import { LATENCY_MS, MAX_BLOCK_RANGE, MAX_LOGS } from "./provider/limits.ts";
import { type Summary, summarize } from "./summary.ts";

const HEADINGS = ["Indexer", "Time", "Events/s", "HTTP requests", "JSON-RPC calls", "Peak RSS", "Rows"];

export function describeSetup(seed: number, scale: number, runs: number): string {
  return [
    describeMachine(),
    `Provider: ${LATENCY_MS} ms a request, at most ${count(MAX_BLOCK_RANGE)} blocks and ${count(MAX_LOGS)} logs a call.`,
    `Seed ${seed}, scale ${scale}, ${runs === 1 ? "one run" : `medians of ${runs} runs`}.`,
    ...(scale === 1 ? [] : ["The targets are set for scale 1."]),
  ].join("\n");
}

export function describeScenario(name: string, chain: ChainSpec): string {
  const timestamps = `${chain.logTimestamps ? "with" : "without"} blockTimestamp`;
  return `${name}: ${count(chain.blocks)} blocks, ${count(chain.logs)} logs ${timestamps}`;
}

function describeRows({ finished, events, lastBlock }: Summary): string {
  if (finished) return "agree";
  return events === 0 ? "none committed, so none checked" : `agree up to block ${count(lastBlock)}`;
}

function renderTable(summaries: Summary[]): string {
  const rows = summaries.map((summary) => [
    summary.pass.label,
    `${summary.finished ? "" : "stopped at "}${summary.seconds.toFixed(1)} s`,
    count(summary.eventsPerSecond),
    count(summary.requests),
    count(summary.calls),
    mebibytes(summary.peakBytes),
    describeRows(summary),
  ]);
  return markdownTable(HEADINGS, rows);
}

function describeCalls({ pass, callsByMethod }: Summary): string {
  const calls = callsByMethod.map(([method, calls]) => `${count(calls)} ${method}`);
  return `${pass.label} calls: ${calls.join(", ") || "none"}`;
}

function compareWithEnvio(ours: Summary | undefined, theirs: Summary | undefined, target: number): string {
  if (!ours || !theirs)
    return `Target (${target}x Envio) not judged: it needs results from Tidemark and Envio.`;
  const ratio = theirs.seconds / ours.seconds;
  return `Tidemark runs at ${times(ratio)} Envio's speed: target of ${target}x ${verdict(ratio >= target)}.`;
}

function compareWithPonder(ours: Summary | undefined, theirs: Summary | undefined): string[] {
  if (!theirs) return [];
  const budget = `its ${count(theirs.seconds)} s budget`;
  if (theirs.events === 0) return [`Stock Ponder committed no rows within ${budget}, so there is no ratio.`];
  const basis = theirs.finished
    ? "a whole run"
    : `the ${count(theirs.events)} events it committed within ${budget}`;
  if (!ours) return [`Stock Ponder's rate is over ${basis}.`];
  return [
    `Tidemark runs at ${times(ours.eventsPerSecond / theirs.eventsPerSecond)} stock Ponder's rate over ${basis}.`,
  ];
}

export function describeResults({ measurements, problems }: Results, target: number): string {
  const summaries = summarize(measurements);
  const [ours, envios, ponders] = [tidemarkCold, envio, ponder].map((pass) =>
    summaries.find((summary) => summary.pass === pass),
  );
  const verdicts = [compareWithEnvio(ours, envios, target), ...compareWithPonder(ours, ponders)];
  const figures =
    summaries.length > 0 ? [renderTable(summaries), summaries.map(describeCalls).join("\n")] : [];
  return [...figures, verdicts.join("\n"), ...problems].join("\n\n");
}
