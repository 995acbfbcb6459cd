import type { Hex } from "viem";
import { selectionId } from "../chains/selection.ts";
import type { BlockRef, Chunk, Interest, Selection } from "../chains/types.ts";
import type { Database } from "../database/database.ts";
import { UserError } from "../shared/errors.ts";
import { decodeRecord, encodeRecord, RECORD_FORMAT } from "./record.ts";
import { CACHE_SCHEMA } from "./schema.ts";

export type Anchor = Pick<BlockRef, "number" | "hash">;

/** The settled logs of one chain, shared by every deployment in the database. */
export type LogCache = {
  contents(): Promise<Interest[]>;
  /** The blocks must be among the contents. */
  read(selection: Selection, from: number, to: number): AsyncGenerator<Chunk>;
  /** A range and its logs are one row, so neither is ever there without the other. */
  write(selection: Selection, from: number, chunk: Chunk): Promise<void>;
  /** A block at or above all that is cached. While it is canonical, so is the cache. */
  anchor(): Promise<Anchor | undefined>;
  raiseAnchor(block: Anchor): Promise<void>;
  genesis(): Promise<Hex | undefined>;
  pinGenesis(hash: Hex): Promise<void>;
  clear(): Promise<void>;
};

/** Once the chain has had a repair after `lastRepair`, what this process holds is void, and it can write nothing. */
export function openLogCache(database: Database, chainId: number, lastRepair: number): LogCache {
  const unlessRepaired = `WHERE NOT EXISTS (SELECT FROM ${CACHE_SCHEMA}.repair WHERE chain_id = $1 AND id > ${lastRepair})`;
  return {
    async contents() {
      const rows = await database.query<{ definition: Selection; from: number; to: number }>(
        `SELECT definition, lower(blocks)::float8 AS "from", (upper(blocks) - 1)::float8 AS "to"
         FROM (SELECT selection_id AS id, unnest(range_agg(int8range(from_block, to_block, '[]'))) AS blocks
               FROM ${CACHE_SCHEMA}.segment WHERE chain_id = $1 AND format = $2 GROUP BY 1) AS held
         JOIN ${CACHE_SCHEMA}.selection USING (id) ORDER BY id, blocks`,
        [chainId, RECORD_FORMAT],
      );
      return rows.map(({ definition, from, to }) => ({ ...definition, from, to }));
    },

    async *read(selection, from, to) {
      const id = selectionId(selection);
      for (let next = from; next <= to; ) {
        const [segment] = await database.query<{ last: number; record: Uint8Array }>(
          `SELECT to_block::float8 AS last, record FROM ${CACHE_SCHEMA}.segment
           WHERE chain_id = $1 AND selection_id = $2 AND to_block >= $3 AND from_block <= $3 AND format = $4
           ORDER BY to_block LIMIT 1`,
          [chainId, id, next, RECORD_FORMAT],
        );
        if (!segment)
          throw new UserError(
            `Block ${next} left the cache while it was being read, as after a repair. Start again.`,
          );
        const last = Math.min(segment.last, to);
        const blocks = (await decodeRecord(segment.record)).filter(
          ({ number }) => number >= next && number <= last,
        );
        yield { to: last, blocks };
        next = last + 1;
      }
    },

    async write({ emitters, topics }, from, { to, blocks }) {
      const selection = { emitters, topics };
      await database.query(
        `WITH named AS (INSERT INTO ${CACHE_SCHEMA}.selection VALUES ($2, $7::text::jsonb) ON CONFLICT DO NOTHING)
         INSERT INTO ${CACHE_SCHEMA}.segment SELECT $1, $2, $3, $4, $5, $6 ${unlessRepaired} ON CONFLICT DO NOTHING`,
        [
          chainId,
          selectionId(selection),
          to,
          from,
          RECORD_FORMAT,
          await encodeRecord(blocks),
          JSON.stringify(selection),
        ],
      );
    },

    async anchor() {
      const [anchor] = await database.query<Anchor>(
        `SELECT block_number::float8 AS number, block_hash AS hash FROM ${CACHE_SCHEMA}.anchor WHERE chain_id = $1`,
        [chainId],
      );
      return anchor;
    },

    async raiseAnchor({ number, hash }) {
      await database.query(
        `INSERT INTO ${CACHE_SCHEMA}.anchor AS old SELECT $1, $2, $3 ${unlessRepaired} ON CONFLICT (chain_id)
         DO UPDATE SET block_number = $2, block_hash = $3 WHERE old.block_number < $2`,
        [chainId, number, hash],
      );
    },

    async genesis() {
      const [row] = await database.query<{ hash: Hex }>(
        `SELECT block_hash AS hash FROM ${CACHE_SCHEMA}.genesis WHERE chain_id = $1`,
        [chainId],
      );
      return row?.hash;
    },

    async pinGenesis(hash) {
      await database.query(`INSERT INTO ${CACHE_SCHEMA}.genesis VALUES ($1, $2) ON CONFLICT DO NOTHING`, [
        chainId,
        hash,
      ]);
    },

    clear: () =>
      database.transaction(async (sql) => {
        for (const table of ["segment", "anchor", "genesis"]) {
          await sql.query(`DELETE FROM ${CACHE_SCHEMA}.${table} WHERE chain_id = $1`, [chainId]);
        }
      }),
  };
}
