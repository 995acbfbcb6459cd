export type Sql = {
  query<Row = Record<string, unknown>>(text: string, params?: unknown[]): Promise<Row[]>;
  /** `rows` is in COPY's text format. */
  copy(table: string, rows: string): Promise<void>;
};

/** For the API: read-only, bounded in time, and on connections of their own so that they cannot starve the writer. */
export type Readers = {
  read: Sql["query"];
  /** Several reads that see the same commits. */
  readTogether<T>(work: (read: Sql["query"]) => Promise<T>): Promise<T>;
};

/** Postgres or the embedded database, behind one surface. Its work waits out an outage, so must be safe to repeat. */
export type Database = Pick<Sql, "query"> & {
  transaction<T>(work: (sql: Sql) => Promise<T>): Promise<T>;
  readers(statementTimeoutMs: number): Readers;
  close(): Promise<void>;
};

/** Postgres's code for a statement that passed its time limit. */
export const QUERY_CANCELED = "57014";

export const identifier = (...parts: string[]): string =>
  parts.map((part) => `"${part.replaceAll('"', '""')}"`).join(".");
