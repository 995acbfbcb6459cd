import { log } from "../shared/log.ts";

export type Notify = (level: "info" | "warn", message: string) => void;

/** Logs a state when it changes, so that a long outage is one line. `initial` is a state that goes unsaid. */
export function createNotices(initial?: string): Notify {
  let current = initial;
  return (level, message) => {
    if (message !== current) log[level](message);
    current = message;
  };
}
