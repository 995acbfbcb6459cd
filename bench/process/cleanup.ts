import { constants } from "node:os";

const pending = new Set<() => void>();

// Newest first: an indexer goes before its database and its folder.
process.on("exit", () => {
  for (const cleanUp of [...pending].reverse()) cleanUp();
});

// Dying of a signal would skip the exit hooks that stop Postgres and the indexer.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
  process.on(signal, () => process.exit(128 + constants.signals[signal]));
}

/** Returns `action` wrapped to run at most once. If nobody has called it by exit, it runs then. */
export function cleanUpAtExit(action: () => void): () => void {
  const cleanUp = () => {
    if (pending.delete(cleanUp)) action();
  };
  pending.add(cleanUp);
  return cleanUp;
}

/** Runs `work`, and then every clean-up that it left pending, so that nothing of it slows what comes next. */
export async function cleanUpAfter<T>(work: () => Promise<T>): Promise<T> {
  const earlier = new Set(pending);
  try {
    return await work();
  } finally {
    for (const cleanUp of [...pending].reverse()) if (!earlier.has(cleanUp)) cleanUp();
  }
}
