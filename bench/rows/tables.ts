import { hash } from "node:crypto";

const COMMON = [
  "id",
  "chain_id",
  "block_number",
  "log_index",
  "block_hash",
  "timestamp",
  "tx_hash",
  "address",
  "source",
];

/** The columns that are compared, in the order in which they are hashed. */
export const COLUMNS = {
  transfer: [...COMMON, "from", "to", "value"],
  approval: [...COMMON, "owner", "spender", "value"],
  balance: ["chain_id", "token", "holder", "amount"],
  allowance: ["chain_id", "token", "owner", "spender", "amount"],
};

export type Table = keyof typeof COLUMNS;
export const TABLES = Object.keys(COLUMNS) as Table[];

/** Where an indexer keeps each table, as a name ready for SQL. */
export type TableNames = Record<Table, string>;

/** `sum` adds up the start of each row's MD5, so the order of rows does not matter and a duplicate does. */
export type Checksum = { rows: number; sum: bigint };
export type Checksums = Record<Table, Checksum>;

/** 60 bits: the most whole hex digits that stay positive in a Postgres bigint. */
export const HASH_DIGITS = 15;

export const emptyChecksums = (): Checksums =>
  Object.fromEntries(TABLES.map((table) => [table, { rows: 0, sum: 0n }])) as Checksums;

export function addToChecksum(checksum: Checksum, values: unknown[]): void {
  checksum.rows++;
  checksum.sum += BigInt(`0x${hash("md5", values.join("|")).slice(0, HASH_DIGITS)}`);
}

/** One line for each table that differs. */
export function describeDifferences(
  actual: Checksums,
  expected: Checksums,
  tables: readonly Table[] = TABLES,
): string[] {
  return tables.flatMap((table) => {
    const [found, wanted] = [actual[table], expected[table]];
    if (found.rows !== wanted.rows)
      return `${table} has ${found.rows} rows, and the chain implies ${wanted.rows}`;
    return found.sum === wanted.sum ? [] : `${table} has the right number of rows, but other values`;
  });
}
