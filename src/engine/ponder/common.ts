import { isOutage } from "../../database/outage.ts";
import { log } from "../../shared/log.ts";
import { quote } from "../../shared/redact.ts";
import type { Common, Internals } from "./internals.ts";

type Entry = { msg: string; error?: Error };

/** Tidemark reports these itself, with the chain or the event that they concern. */
const REPORTED_ELSEWHERE =
  /^(No new block received|Error while processing event|Postgres (pool|client) error|Failed to update heartbeat)/;

function createLogger(): Common["logger"] {
  const at = (level: "debug" | "warn") => (entry: object) => {
    const { msg, error } = entry as Entry;
    const isRepeat = REPORTED_ELSEWHERE.test(msg) || (error !== undefined && isOutage(error));
    log[isRepeat ? "debug" : level](`ponder: ${msg}${error ? `: ${quote(error.message)}` : ""}`);
  };
  const ignore = (): void => {};
  const logger: Common["logger"] = {
    error: at("warn"),
    warn: at("warn"),
    info: at("debug"),
    debug: ignore,
    trace: ignore,
    child: () => logger,
    flush: async () => {},
  };
  return logger;
}

/** Ponder's process-wide services. It gets no telemetry client, so it can send nothing. */
export function createCommon(
  ponder: Internals,
  command: "start" | "dev",
  overrides: Partial<Common["options"]>,
): Common {
  const cliOptions = { command, config: "ponder.config.ts", logFormat: "pretty", version: "0.0.0" };
  const shutdown = ponder.createShutdown();
  return {
    options: {
      ...ponder.buildOptions({ cliOptions } as Parameters<Internals["buildOptions"]>[0]),
      ...overrides,
    },
    logger: createLogger(),
    metrics: new ponder.MetricsService(),
    telemetry: { record() {}, async flush() {} },
    shutdown,
    buildShutdown: shutdown,
    apiShutdown: shutdown,
  };
}
