export type Sql = {
  query<Row = Record<string, unknown>>(text: string, params?: unknown[]): Promise<Row[]>;
  /** `rows` is in COPY's text format. */
  copy(table: string, rows: string): Promise<void>;
};

/** Postgres or the embedded database, behind one surface. */
export type Database = Pick<Sql, "query"> & {
  transaction<T>(work: (sql: Sql) => Promise<T>): Promise<T>;
  /** For the API: read-only, bounded in time, and on connections of its own so that it cannot starve the writer. */
  read: Sql["query"];
  /** Several such reads that see the same commits. */
  readTogether<T>(work: (read: Sql["query"]) => Promise<T>): Promise<T>;
  close(): Promise<void>;
};

export const identifier = (...parts: string[]): string =>
  parts.map((part) => `"${part.replaceAll('"', '""')}"`).join(".");
