import type pg from "pg";
import { escapeIdentifier } from "pg";
import { CHAIN_ID, type ChainSpec, SOURCE } from "../../chain/spec.ts";
import { tablesIn } from "../../indexers/project.ts";
import { COLUMNS } from "../../rows/tables.ts";
import { columnList, HISTORY_TABLES, type HistoryTable } from "../history.ts";
import { TIDEMARK_SCHEMA } from "../services.ts";

export const QUIET_SOURCE = "quiet";
export const QUIET_TOKEN = `0x${"51".repeat(20)}`;

const TABLES = tablesIn(TIDEMARK_SCHEMA);

const rehash = (column: string, salt: string | number): string =>
  `'0x' || encode(sha256((${column} || '${salt}')::bytea), 'hex')`;

/** Inserts the rows that `selection` finds, in another transaction and with the columns in `changes` replaced. */
async function insertChanged(
  sql: pg.Client,
  table: HistoryTable,
  salt: string | number,
  changes: Record<string, string>,
  selection: string,
): Promise<void> {
  const txHash = rehash("tx_hash", salt);
  const id = `chain_id || ':' || ${txHash} || ':' || (${changes.log_index ?? "log_index"})`;
  const replaced: Record<string, string> = { ...changes, id, tx_hash: txHash };
  const values = COLUMNS[table].map((column) => replaced[column] ?? escapeIdentifier(column));
  await sql.query(
    `INSERT INTO ${TABLES[table]} (${columnList(table)}) SELECT ${values} FROM ${TABLES[table]} ${selection}`,
  );
}

/** Repeats the indexed chain's events after `copy` lengths of it, and moves the deployment's position to their end. */
export async function appendCopy(sql: pg.Client, { blocks }: ChainSpec, copy: number): Promise<void> {
  // The seeded chain makes a block a second.
  const shift = copy * blocks;
  const changes = {
    block_number: `block_number + ${shift}`,
    timestamp: `timestamp + ${shift}`,
    block_hash: rehash("block_hash", copy),
  };
  const originals = `WHERE chain_id = ${CHAIN_ID} AND source = '${SOURCE}' AND block_number <= ${blocks} ORDER BY block_number, log_index`;
  for (const table of HISTORY_TABLES) await insertChanged(sql, table, copy, changes, originals);
  await sql.query(
    `UPDATE ${TIDEMARK_SCHEMA}._position SET block_number = block_number + $1, timestamp = timestamp + $1`,
    [blocks],
  );
}

/** Gives the quiet source one transfer, at the end of the first block from `block` on that has any. */
export function addQuietTransfer(sql: pg.Client, block: number): Promise<void> {
  const changes = {
    source: `'${QUIET_SOURCE}'`,
    address: `'${QUIET_TOKEN}'`,
    log_index: "log_index + 10000",
  };
  const selection = `WHERE chain_id = ${CHAIN_ID} AND block_number >= ${block} ORDER BY block_number, log_index LIMIT 1`;
  return insertChanged(sql, "transfer", QUIET_SOURCE, changes, selection);
}

/** Building an index once is far faster than keeping it up to date through millions of inserts. */
export async function withoutSecondaryIndexes<T>(sql: pg.Client, work: () => Promise<T>): Promise<T> {
  const { rows } = await sql.query<{ name: string; definition: string }>(
    `SELECT indexrelid::regclass::text AS name, pg_get_indexdef(indexrelid) AS definition
     FROM pg_index WHERE indrelid = ANY($1::regclass[]) AND NOT indisprimary`,
    [HISTORY_TABLES.map((table) => TABLES[table])],
  );
  for (const { name } of rows) await sql.query(`DROP INDEX ${name}`);
  const result = await work();
  await sql.query("SET maintenance_work_mem = '512MB'");
  for (const { definition } of rows) await sql.query(definition);
  return result;
}
