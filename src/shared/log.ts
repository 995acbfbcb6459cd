const ERASE_LINE = "\r\u001b[2K";

let statusLine = "";

function write(level: string, message: string): void {
  const stream = level === "error" ? process.stderr : process.stdout;
  const text = message.replace(/[^\P{Cc}\n]/gu, " ");
  if (statusLine) process.stdout.write(ERASE_LINE);
  stream.write(`${new Date().toISOString().slice(11, 19)} ${level.padEnd(5)} ${text}\n`);
  if (statusLine) process.stdout.write(statusLine);
}

type Log = Record<"debug" | "info" | "warn" | "error", (message: string) => void> & {
  /** Keeps one line below the log on a terminal. An empty string removes it. */
  status(line: string): void;
};

/** Text from an origin or a library goes through `quote` or `redact` first. */
export const log: Log = {
  debug(message: string): void {
    if (process.env.TIDEMARK_DEBUG) write("debug", message);
  },
  info: (message: string): void => write("info", message),
  warn: (message: string): void => write("warn", message),
  error: (message: string): void => write("error", message),

  status(line: string): void {
    if (!line && !statusLine) return;
    statusLine = line.slice(0, (process.stdout.columns || 80) - 1);
    process.stdout.write(ERASE_LINE + statusLine);
  },
};
