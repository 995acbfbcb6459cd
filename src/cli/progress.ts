import type { BackfillReport, Service } from "../deployments/service.ts";
import { count } from "../shared/count.ts";
import { log } from "../shared/log.ts";

const BAR_WIDTH = 16;
const REDRAW_MS = 250;
const LINE_EVERY_MS = 5_000;

function duration(seconds: number): string {
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

function describePass(name: string, pass: BackfillReport, withBar: boolean): string {
  const { fraction, eventsPerSecond, secondsLeft } = pass;
  const bar = "█".repeat(Math.floor(fraction * BAR_WIDTH)).padEnd(BAR_WIDTH, "░");
  const details = [
    `${count(Math.max(pass.at - pass.from + 1, 0))}/${count(pass.to - pass.from + 1)} blocks`,
    pass.seeking === "events" ? `${count(eventsPerSecond)} events/s` : "finding children",
    secondsLeft === null ? "estimating time left" : `${duration(secondsLeft)} left`,
  ];
  return `${name} ${withBar ? `${bar} ` : ""}${Math.floor(fraction * 100)}% ${details.join(", ")}`;
}

/** Shows the backfill as a bar on a terminal, and as a line every few seconds elsewhere. Returns its stop. */
export function showProgress({ report }: Service): () => void {
  const isTerminal = process.stdout.isTTY === true;
  let ticks = 0;
  let nextLineAt = Date.now() + 1_000;

  const timer = setInterval(() => {
    const lines = report().chains.flatMap(({ name, backfill }) =>
      backfill ? [describePass(name, backfill, isTerminal)] : [],
    );
    // There is one status line, so the chains take turns in it.
    if (isTerminal) return log.status(lines[Math.floor(ticks++ / 8) % lines.length] ?? "");
    if (lines.length === 0 || Date.now() < nextLineAt) return;
    nextLineAt = Date.now() + LINE_EVERY_MS;
    for (const line of lines) log.info(line);
  }, REDRAW_MS);

  return () => {
    clearInterval(timer);
    log.status("");
  };
}
