import { CHILDREN_PREFIX } from "../chains/selection.ts";
import type { Sql } from "../database/database.ts";
import { CACHE_SCHEMA } from "./schema.ts";

/** History from `fromBlock` on was found wrong. `id` is the time of the repair, so it also differs between databases. */
export type Repair = { id: number; chainId: number; fromBlock: number };

/** Oldest first. */
export const readRepairs = (query: Sql["query"], chainIds: number[]): Promise<Repair[]> =>
  query(
    `SELECT id::float8, chain_id::float8 AS "chainId", from_block::float8 AS "fromBlock" FROM ${CACHE_SCHEMA}.repair
     WHERE chain_id = ANY($1::text[]::bigint[]) ORDER BY id`,
    [chainIds.map(String)],
  );

/** Takes blocks `from` to `to` out of the cache, and notes that every deployment's rows from there on are void. */
export async function recordRepair(sql: Sql, chainId: number, from: number, to: number): Promise<void> {
  // Waits for writes that are under way. Later ones see the repair, and write nothing.
  await sql.query(`LOCK TABLE ${CACHE_SCHEMA}.segment, ${CACHE_SCHEMA}.anchor IN EXCLUSIVE MODE`);
  // A record may hold more blocks than its row claims, so a row is cut by changing its bounds alone.
  await sql.query(
    `WITH cut AS (DELETE FROM ${CACHE_SCHEMA}.segment WHERE chain_id = $1 AND to_block >= $2 AND from_block <= $3 RETURNING *)
     INSERT INTO ${CACHE_SCHEMA}.segment
     SELECT chain_id, selection_id, $2 - 1, from_block, format, record FROM cut WHERE from_block < $2 UNION ALL
     SELECT chain_id, selection_id, to_block, $3 + 1, format, record FROM cut WHERE to_block > $3
     ON CONFLICT DO NOTHING`,
    [chainId, from, Math.min(to, Number.MAX_SAFE_INTEGER - 1)],
  );
  // The range may have hidden a factory's child, whose logs are then missing from all later blocks.
  await sql.query(
    `DELETE FROM ${CACHE_SCHEMA}.segment WHERE chain_id = $1 AND from_block >= $2 AND selection_id IN
       (SELECT id FROM ${CACHE_SCHEMA}.selection, jsonb_array_elements_text(definition->'emitters') AS emitter
        WHERE starts_with(emitter, $3))`,
    [chainId, from, CHILDREN_PREFIX],
  );
  await sql.query(
    `INSERT INTO ${CACHE_SCHEMA}.repair
     SELECT greatest(max(id) + 1, (extract(epoch FROM now()) * 1000)::bigint), $1, $2 FROM ${CACHE_SCHEMA}.repair`,
    [chainId, from],
  );
}
