import pg from "pg";
import { type Checksum, type Checksums, COLUMNS, HASH_DIGITS, TABLES, type TableNames } from "./tables.ts";

export type StoredRows = {
  checksums: Checksums;
  /** The highest block in the history tables; 0 when they are empty. */
  lastBlock: number;
};

async function readChecksum(client: pg.Client, table: string, columns: string[]): Promise<Checksum> {
  const text = `concat_ws('|', ${columns.map(pg.escapeIdentifier).join(", ")})`;
  const { rows } = await client.query(
    `SELECT count(*), coalesce(sum(('x' || left(md5(${text}), ${HASH_DIGITS}))::bit(${4 * HASH_DIGITS})::bigint), 0) AS sum
     FROM ${table}`,
  );
  return { rows: Number(rows[0].count), sum: BigInt(rows[0].sum) };
}

export async function readStoredRows(databaseUrl: string, names: TableNames): Promise<StoredRows> {
  const client = new pg.Client(databaseUrl);
  await client.connect();
  try {
    // One snapshot: the last commit of an indexer that was cut off can still be landing.
    await client.query("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
    const checksums = {} as Checksums;
    for (const table of TABLES) checksums[table] = await readChecksum(client, names[table], COLUMNS[table]);
    const { rows } = await client.query(
      `SELECT greatest((SELECT max(block_number) FROM ${names.transfer}),
                       (SELECT max(block_number) FROM ${names.approval}), 0) AS last`,
    );
    return { checksums, lastBlock: Number(rows[0].last) };
  } finally {
    await client.end();
  }
}
