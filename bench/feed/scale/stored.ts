import { CHAIN_ID } from "../../chain/spec.ts";
import { tablesIn } from "../../indexers/project.ts";
import { columnList, type HistoryTable, type Row, valuesOf } from "../history.ts";
import { TIDEMARK_SCHEMA } from "../services.ts";
import type { Deployment } from "./deployment.ts";

/** `text` holds every column, as `textOf` writes them. */
export type StoredRow = { id: string; block: number; index: number; text: string };

export type Selection = { where?: string; order?: string; limit: number };

export const textOf = (table: HistoryTable, row: Row): string => valuesOf(table, row).join("|");

/** What an answer should hold, by SQL that shares nothing with the server's. */
export async function selectRows(
  { database }: Deployment,
  table: HistoryTable,
  { where = "true", order = "block_number, log_index", limit }: Selection,
): Promise<StoredRow[]> {
  const { rows } = await database.sql.query<StoredRow>(
    `SELECT id, block_number::int AS block, log_index::int AS index, concat_ws('|', ${columnList(table)}) AS text
     FROM ${tablesIn(TIDEMARK_SCHEMA)[table]} WHERE chain_id = ${CHAIN_ID} AND ${where} ORDER BY ${order} LIMIT ${limit}`,
  );
  return rows;
}

export async function countRows({ database }: Deployment, table: HistoryTable): Promise<number> {
  const { rows } = await database.sql.query(`SELECT count(*) FROM ${tablesIn(TIDEMARK_SCHEMA)[table]}`);
  return Number(rows[0].count);
}
