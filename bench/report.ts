import { availableParallelism, totalmem } from "node:os";
import type { ChainSpec } from "./chain/spec.ts";
import { envio } from "./indexers/envio.ts";
import { ponder } from "./indexers/ponder.ts";
import { tidemarkCold } from "./indexers/tidemark.ts";
import type { Results } from "./measure.ts";
import { LATENCY_MS, MAX_BLOCK_RANGE, MAX_LOGS } from "./provider/limits.ts";
import { type Summary, summarize } from "./summary.ts";

const HEADINGS = ["Indexer", "Time", "Events/s", "HTTP requests", "JSON-RPC calls", "Peak RSS", "Rows"];

const count = (value: number) => Math.round(value).toLocaleString("en-US");
// Rounded down, so that a near miss never reads as the target itself.
const times = (ratio: number) => `${(Math.floor(ratio * 100) / 100).toFixed(2)}x`;

export function describeSetup(seed: number, scale: number, runs: number): string {
  const memory = `${count(totalmem() / 2 ** 30)} GiB`;
  return [
    `Node ${process.version}, ${process.platform} ${process.arch}, ${availableParallelism()} cores, ${memory}.`,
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
    summary.peakBytes ? `${count(summary.peakBytes / 2 ** 20)} MiB` : "n/a",
    describeRows(summary),
  ]);
  const widths = HEADINGS.map((_, column) =>
    Math.max(...[HEADINGS, ...rows].map((row) => row[column]?.length ?? 0)),
  );
  return [HEADINGS, widths.map((width) => "-".repeat(width)), ...rows]
    .map((row) => `| ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(" | ")} |`)
    .join("\n");
}

function describeCalls({ pass, callsByMethod }: Summary): string {
  const calls = callsByMethod.map(([method, calls]) => `${count(calls)} ${method}`);
  return `${pass.label} calls: ${calls.join(", ") || "none"}`;
}

function compareWithEnvio(ours: Summary | undefined, theirs: Summary | undefined, target: number): string {
  if (!ours || !theirs)
    return `Target (${target}x Envio) not judged: it needs results from Tidemark and Envio.`;
  const ratio = theirs.seconds / ours.seconds;
  return `Tidemark runs at ${times(ratio)} Envio's speed: target of ${target}x ${ratio >= target ? "met" : "MISSED"}.`;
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
