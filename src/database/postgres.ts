import { pipeline } from "node:stream/promises";
import pg from "pg";
import { from as copyFrom } from "pg-copy-streams";
import { entry } from "../shared/collections.ts";
import { messageOf, UserError } from "../shared/errors.ts";
import { log } from "../shared/log.ts";
import type { Database, Sql } from "./database.ts";
import { throughOutages } from "./outage.ts";
import { createSession, type Session } from "./session.ts";

export type Postgres = Database & {
  kind: "postgres";
  url: string;
  session(setUp: (client: pg.Client) => Promise<boolean>): Session;
};

const CONNECT_TIMEOUT_MS = 10_000;
const OLDEST_VERSION = 14;

/** Finds a server that vanished without closing the connection. The system's default delay is two hours. */
export const KEEP_ALIVE = { keepAlive: true, keepAliveInitialDelayMillis: 10_000 };

export const postgresSql = (client: pg.ClientBase): Sql => ({
  query: async (text, params) => (await client.query(text, params)).rows,
  copy: (table, rows) => pipeline([rows], client.query(copyFrom(`COPY ${table} FROM STDIN`))),
});

function createPool(config: pg.PoolConfig): pg.Pool {
  const pool = new pg.Pool(config);
  pool.on("error", (error) => log.debug(`database: ${error.message}`));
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

export async function openPostgres(url: string): Promise<Postgres> {
  const config = {
    connectionString: url,
    application_name: "tidemark",
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    ...KEEP_ALIVE,
  };
  const writers = createPool({ ...config, max: 6 });
  const readerPools = new Map<number, pg.Pool>();

  const { rows } = await writers.query("SHOW server_version").catch((error) => {
    throw new UserError(`Cannot connect to DATABASE_URL: ${messageOf(error) || error.code}.`);
  });
  const version = Number.parseInt(rows[0].server_version, 10);
  if (version < OLDEST_VERSION)
    throw new UserError(`DATABASE_URL is Postgres ${version}. Use ${OLDEST_VERSION} or newer.`);

  return {
    kind: "postgres",
    url,
    query: (text, params) => throughOutages(async () => (await writers.query(text, params)).rows),
    transaction: (work) => throughOutages(() => inTransaction(writers, "BEGIN", work)),
    session: (setUp) => createSession(config, setUp),

    readers(timeoutMs) {
      const options = "-c default_transaction_read_only=on";
      const pool = entry(readerPools, timeoutMs, () =>
        createPool({ ...config, max: 10, statement_timeout: timeoutMs, options }),
      );
      return {
        read: async (text, params) => (await pool.query(text, params)).rows,
        readTogether: (work) =>
          inTransaction(pool, "BEGIN ISOLATION LEVEL REPEATABLE READ", ({ query }) => work(query)),
      };
    },

    close: async () => void (await Promise.all([writers, ...readerPools.values()].map((pool) => pool.end()))),
  };
}
