import type { Database } from "../database/database.ts";
import type { Anchor } from "./cache.ts";
import { decodeRecord } from "./record.ts";
import { CACHE_SCHEMA } from "./schema.ts";

/** The highest cached block that is still canonical. All that is cached up to it is then canonical too. */
export async function lastCanonicalBlock(
  database: Database,
  chainId: number,
  areCanonical: (blocks: Anchor[]) => Promise<boolean[]>,
): Promise<Anchor | undefined> {
  const segments = await database.query<{ selection: string; from: number; to: number }>(
    `SELECT selection_id AS selection, from_block::float8 AS "from", to_block::float8 AS "to"
     FROM ${CACHE_SCHEMA}.segment WHERE chain_id = $1 ORDER BY to_block DESC`,
    [chainId],
  );
  let best: Anchor | undefined;
  for (const { selection, from, to } of segments) {
    if (best && best.number >= to) break;
    const [row] = await database.query<{ record: Uint8Array }>(
      `SELECT record FROM ${CACHE_SCHEMA}.segment WHERE (chain_id, selection_id, to_block, from_block) = ($1, $2, $3, $4)`,
      [chainId, selection, to, from],
    );
    const lowest = Math.max(from, (best?.number ?? -1) + 1);
    const blocks = (row ? await decodeRecord(row.record) : []).filter(
      ({ number }) => number >= lowest && number <= to,
    );
    best = blocks[(await areCanonical(blocks)).lastIndexOf(true)] ?? best;
  }
  return best;
}
