import { UserError } from "../shared/errors.ts";
import { log } from "../shared/log.ts";
import { redact } from "../shared/redact.ts";

export type Exit = {
  /** Tasks run in the reverse of the order in which they were added. */
  defer(task: () => unknown): void;
  fail(error: unknown): void;
  succeed(): void;
};

const GRACE_MS = 10_000;

export function report(error: unknown): void {
  log.error(
    error instanceof UserError ? error.message : redact(String((error as Error | undefined)?.stack ?? error)),
  );
}

/** The one way out of a long-running command, on a signal or on an error. */
export function handleExit(): Exit {
  const tasks: (() => unknown)[] = [];
  let isExiting = false;

  async function exit(code: number): Promise<void> {
    if (isExiting) return;
    isExiting = true;
    setTimeout(() => process.exit(code), GRACE_MS);
    for (const task of tasks.reverse()) {
      await Promise.resolve()
        .then(task)
        .catch(() => {});
    }
    process.exit(code);
  }

  function fail(error: unknown): void {
    // Ponder ends its loops with this error when a deployment is stopped to be rebuilt.
    if (Object(error).name === "ShutdownError") return;
    // Work that the shutdown cuts short fails too, and that is no news.
    if (!isExiting) report(error);
    void exit(1);
  }

  for (const signal of ["SIGINT", "SIGTERM", "disconnect"]) process.on(signal, () => void exit(0));
  process.on("uncaughtException", fail).on("unhandledRejection", fail);
  return { defer: (task) => void tasks.push(task), fail, succeed: () => void exit(0) };
}
