import { availableParallelism, totalmem } from "node:os";

export const count = (value: number): string => Math.round(value).toLocaleString("en-US");
export const milliseconds = (value: number): string => `${value.toFixed(1)} ms`;
export const mebibytes = (bytes: number | undefined): string =>
  bytes ? `${count(bytes / 2 ** 20)} MiB` : "n/a";

/** Rounded down, or up where lower is better, so that a near miss never reads as the target itself. */
export const times = (ratio: number, round = Math.floor): string =>
  `${(round(ratio * 100) / 100).toFixed(2)}x`;

export const verdict = (isMet: boolean): string => (isMet ? "met" : "MISSED");

export function describeMachine(): string {
  const memory = `${count(totalmem() / 2 ** 30)} GiB`;
  return `Node ${process.version}, ${process.platform} ${process.arch}, ${availableParallelism()} cores, ${memory}.`;
}

export function markdownTable(headings: string[], rows: string[][]): string {
  const widths = headings.map((_, column) =>
    Math.max(...[headings, ...rows].map((row) => row[column]?.length ?? 0)),
  );
  return [headings, widths.map((width) => "-".repeat(width)), ...rows]
    .map((row) => `| ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(" | ")} |`)
    .join("\n");
}
