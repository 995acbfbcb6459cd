const pending = new Set<() => void>();

// Newest first: an indexer goes before its database and its folder.
process.on("exit", () => {
  for (const cleanUp of [...pending].reverse()) cleanUp();
});

/** Returns `action` wrapped to run at most once. If nobody has called it by exit, it runs then. */
export function cleanUpAtExit(action: () => void): () => void {
  const cleanUp = () => {
    if (pending.delete(cleanUp)) action();
  };
  pending.add(cleanUp);
  return cleanUp;
}
