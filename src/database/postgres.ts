import { pipeline } from "node:stream/promises";
import pg from "pg";
import { from as copyFrom } from "pg-copy-streams";
import { messageOf, UserError } from "../shared/errors.ts";
import { log } from "../shared/log.ts";
import type { Database, Sql } from "./database.ts";

export type Postgres = Database & { kind: "postgres"; url: string };

const CONNECT_TIMEOUT_MS = 10_000;
const OLDEST_VERSION = 14;

export const postgresSql = (client: pg.ClientBase): Sql => ({
  query: async (text, params) => (await client.query(text, params)).rows,
  copy: (table, rows) => pipeline([rows], client.query(copyFrom(`COPY ${table} FROM STDIN`))),
});

function createPool(config: pg.PoolConfig): pg.Pool {
  const pool = new pg.Pool({
    application_name: "tidemark",
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    ...config,
  });
  pool.on("error", (error) => log.warn(`database: ${error.message}`));
  // A client that is checked out reports through its query, and would otherwise crash the process too.
  pool.on("connect", (client) => client.on("error", () => {}));
  return pool;
}

async function inTransaction<T>(pool: pg.Pool, begin: string, work: (sql: Sql) => Promise<T>): Promise<T> {
  const client = await pool.connect();
  try {
    await client.query(begin);
    const result = await work(postgresSql(client));
    await client.query("COMMIT");
    client.release();
    return result;
  } catch (error) {
    // Closing the connection rolls back, and works on a broken one too.
    client.release(true);
    throw error;
  }
}

export async function openPostgres(url: string, statementTimeoutMs: number): Promise<Postgres> {
  const writers = createPool({ connectionString: url, max: 4 });
  const readers = createPool({
    connectionString: url,
    max: 10,
    statement_timeout: statementTimeoutMs,
    options: "-c default_transaction_read_only=on",
  });

  const { rows } = await writers.query("SHOW server_version").catch((error) => {
    throw new UserError(`Cannot connect to DATABASE_URL: ${messageOf(error) || error.code}.`);
  });
  const version = Number.parseInt(rows[0].server_version, 10);
  if (version < OLDEST_VERSION)
    throw new UserError(`DATABASE_URL is Postgres ${version}. Use ${OLDEST_VERSION} or newer.`);

  return {
    kind: "postgres",
    url,
    query: async (text, params) => (await writers.query(text, params)).rows,
    read: async (text, params) => (await readers.query(text, params)).rows,
    transaction: (work) => inTransaction(writers, "BEGIN", work),
    readTogether: (work) =>
      inTransaction(readers, "BEGIN ISOLATION LEVEL REPEATABLE READ", ({ query }) => work(query)),
    close: async () => void (await Promise.all([writers.end(), readers.end()])),
  };
}
