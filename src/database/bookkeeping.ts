import type { BlockRef } from "../chains/types.ts";
import { type StateTable, stateTable } from "../modules/table.ts";
import { type Database, identifier, type Sql } from "./database.ts";

type NoKey = Record<never, never>;

// These are Ponder tables like any other, so a reorg or a crash rolls them back with the rows that they describe.

/** The last block whose rows are present. Ponder's own checkpoint can be ahead of its rows. */
export const position: StateTable<NoKey, { blockNumber: "int"; blockHash: "hex"; timestamp: "int" }> =
  stateTable("_position", { key: {}, columns: { blockNumber: "int", blockHash: "hex", timestamp: "int" } });

export const undecoded: StateTable<{ source: "text"; event: "text" }, { logs: "bigint" }> = stateTable(
  "_undecoded",
  {
    key: { source: "text", event: "text" },
    columns: { logs: "bigint" },
  },
);

export type UndecodedCount = { chainId: number; source: string; event: string; logs: number };

export async function readPositions(query: Sql["query"], schema: string): Promise<Map<number, BlockRef>> {
  const rows = await query<BlockRef & { chainId: number }>(
    `SELECT chain_id::float8 AS "chainId", block_number::float8 AS number, block_hash AS hash, timestamp::float8
     FROM ${identifier(schema, position.name)}`,
  );
  return new Map(rows.map(({ chainId, ...block }) => [chainId, block]));
}

/** Refuses to move over blocks that are already indexed, as a retry after a commit that seemed to fail would. */
export async function movePosition(
  sql: Sql,
  schema: string,
  chainId: number,
  first: number,
  last: BlockRef,
): Promise<void> {
  const moved = await sql.query(
    `INSERT INTO ${identifier(schema, position.name)} AS old VALUES ($1, $2, $3, $4) ON CONFLICT (chain_id)
     DO UPDATE SET block_number = $2, block_hash = $3, timestamp = $4 WHERE old.block_number < $5 RETURNING 1`,
    [chainId, last.number, last.hash, last.timestamp, first],
  );
  // Ponder does not retry an error that says "already exists".
  if (moved.length === 0)
    throw new Error(`Block ${first} of chain ${chainId} already exists in schema ${schema}.`);
}

export const readUndecoded = (database: Database, schema: string): Promise<UndecodedCount[]> =>
  database.read(
    `SELECT chain_id::float8 AS "chainId", source, event, logs::float8
     FROM ${identifier(schema, undecoded.name)} ORDER BY source, event`,
  );
