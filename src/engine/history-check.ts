import { type Anchor, CACHE_SCHEMA } from "../backfill/cache.ts";
import { UserError } from "../shared/errors.ts";
import { log } from "../shared/log.ts";
import type { ChainReader } from "./chain-reader.ts";

/** Says how the origins' chain differs from a block that the database holds. */
async function differenceFrom(
  { number, hash }: Anchor,
  { pool, header }: ChainReader,
): Promise<string | undefined> {
  const latest = Math.max(...pool.origins.map(({ head }) => head));
  if (number > latest)
    return `the RPC's chain ends at block ${latest}, but the database reaches block ${number}`;
  return (await header(number)).hash === hash
    ? undefined
    : `block ${number} is not the one that the database holds`;
}

/** Never continues one chain's rows or cache with another's blocks. In development the cache is dropped instead. */
export async function requireSameHistory(reader: ChainReader, isDev: boolean): Promise<void> {
  const { chain, cache, progress } = reader;
  for (const block of [await cache.anchor(), progress.indexed]) {
    const difference = block && (await differenceFrom(block, reader));
    if (!difference) continue;
    if (isDev) {
      log.warn(`${chain.name}: ${difference}; clearing this chain's cache`);
      return cache.clear();
    }
    throw new UserError(
      `${chain.name}: ${difference}. Check chains.${chain.name}.rpc. If the chain was reset or reorganised for good, ` +
        `delete .tidemark (embedded), or drop the schema ${CACHE_SCHEMA} and start with a new --schema (Postgres).`,
    );
  }
}
