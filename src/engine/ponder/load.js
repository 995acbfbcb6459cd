// Plain JavaScript, so that the command can run it before the TypeScript loader is registered.

const FILES = [
  "build/schema.js",
  "database/index.js",
  "drizzle/onchain.js",
  "internal/errors.js",
  "internal/metrics.js",
  "internal/options.js",
  "internal/shutdown.js",
  "runtime/multichain.js",
  "utils/checkpoint.js",
];

/**
 * Ponder exports no launcher, so its parts are imported by URL. This is why its version is pinned exactly.
 * @returns {Promise<import("./internals.ts").Internals>}
 */
export async function loadInternals() {
  const entry = import.meta.resolve("ponder");
  return Object.assign({}, ...(await Promise.all(FILES.map((file) => import(new URL(file, entry).href)))));
}
