import type { BlockRef } from "../chains/types.ts";
import { type StateTable, stateTable } from "../modules/table.ts";
import { UserError } from "../shared/errors.ts";
import { identifier, type Sql } from "./database.ts";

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

/**
 * Moves the position, and refuses unless it was at `previous`. So no block is written twice or skipped,
 * even after a failover to a server that lacks the last commits.
 */
export async function movePosition(
  sql: Sql,
  schema: string,
  chainId: number,
  previous: number | undefined,
  last: BlockRef,
): Promise<void> {
  const [{ before } = { before: null }] = await sql.query<{ before: number | null }>(
    `INSERT INTO ${identifier(schema, position.name)} VALUES ($1, $2, $3, $4) ON CONFLICT (chain_id)
     DO UPDATE SET block_number = $2, block_hash = $3, timestamp = $4
     RETURNING (SELECT block_number::float8 FROM ${identifier(schema, position.name)} WHERE chain_id = $1) AS before`,
    [chainId, last.number, last.hash, last.timestamp],
  );
  if ((before ?? undefined) === previous) return;
  throw new UserError(
    `Chain ${chainId} is at block ${before} in the database, not at ${previous}. A restart resumes from there.`,
  );
}

export const readUndecoded = (read: Sql["query"], schema: string): Promise<UndecodedCount[]> =>
  read(
    `SELECT chain_id::float8 AS "chainId", source, event, logs::float8
     FROM ${identifier(schema, undecoded.name)} ORDER BY source, event`,
  );
