import { CACHE_DEFINITION } from "../backfill/schema.ts";
import type { Database, Sql } from "../database/database.ts";
import { UserError } from "../shared/errors.ts";

export const CONTROL_SCHEMA = "tidemark_control";
export const REGISTRY = `${CONTROL_SCHEMA}.deployment`;
export const NEXT_RANK = `nextval('${CONTROL_SCHEMA}.rank')`;

/** Notified on each commit and each switch of the views. */
export const CHANNEL = "tidemark";

/** The first key of the advisory locks that mark a writer's session and its open transactions. The second is its schema's. */
export const SESSION_LOCK = 1_953_064_037;
export const TRANSACTION_LOCK = SESSION_LOCK + 1;

const DEFINITION = [
  `CREATE SCHEMA IF NOT EXISTS ${CONTROL_SCHEMA}`,
  `CREATE SEQUENCE IF NOT EXISTS ${CONTROL_SCHEMA}.rank`,
  `CREATE TABLE IF NOT EXISTS ${REGISTRY} (
     schema text PRIMARY KEY, build_id text NOT NULL, rank bigint NOT NULL, state text NOT NULL,
     made_schema boolean NOT NULL, writer text, heartbeat_at timestamptz NOT NULL, activated_at timestamptz,
     catalogue text NOT NULL, report text)`,
];

export type Registration = {
  schema: string;
  buildId: string;
  /** Newer deployments rank higher, and the highest that has caught up holds the views. */
  rank: number;
  /** `prepared` by `tidemark backfill`, `superseded` by a repair, or `dropped` by a prune. */
  state: "deployed" | "prepared" | "superseded" | "dropped";
  madeSchema: boolean;
  /** Whether a process holds its lock, even a frozen one. */
  isRunning: boolean;
  silentSeconds: number;
  hasBeenActive: boolean;
};

/** The sessions that hold one of a schema's locks. `schema` is a SQL expression. */
export const lockHolders = (schema: string, ...keys: number[]): string =>
  `SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND granted AND objsubid = 2
     AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
     AND classid::bigint IN (${keys}) AND objid = hashtext(${schema})::oid`;

/** The deployment that holds the views comes first, then the ones that held them before. */
export const readRegistry = (query: Sql["query"]): Promise<Registration[]> =>
  query(
    `SELECT schema, build_id AS "buildId", rank::float8, state, made_schema AS "madeSchema",
       extract(epoch FROM clock_timestamp() - heartbeat_at)::float8 AS "silentSeconds",
       activated_at IS NOT NULL AS "hasBeenActive",
       -- Just after the server has restarted, a writer may not have its lock back yet.
       EXISTS (${lockHolders("schema", SESSION_LOCK)}) OR (writer IS NOT NULL
         AND pg_postmaster_start_time() BETWEEN greatest(heartbeat_at, now() - interval '30 s') AND now()) AS "isRunning"
     FROM ${REGISTRY} ORDER BY activated_at DESC NULLS LAST, rank DESC`,
  );

export const activeOf = ([first]: Registration[]): Registration | undefined =>
  first?.hasBeenActive ? first : undefined;

/** The one to roll back to. */
export const previousOf = (registry: Registration[]): Registration | undefined =>
  registry.slice(1).find(({ hasBeenActive, state }) => hasBeenActive && state === "deployed");

/** Changes to deployments and views happen one at a time. The server ends a holder that freezes, which would block all others. */
export const lockRegistry = (sql: Sql): Promise<unknown> =>
  sql.query(
    `SELECT pg_advisory_xact_lock(hashtext('${CONTROL_SCHEMA}')), set_config('idle_in_transaction_session_timeout', '10s', true)`,
  );

/** A SQL condition. Once Tidemark is set up, `ponder start` may join it: the two caches never mix. */
export const HOLDS_OTHER_APP = `(to_regnamespace('ponder_sync') IS NOT NULL AND to_regnamespace('${CONTROL_SCHEMA}') IS NULL)`;
export const OTHER_APP_PROBLEM =
  "The database holds the cache of another Ponder app (schema ponder_sync). Give Tidemark a database of its own.";

const holds = async ({ query }: Pick<Sql, "query">, condition: string): Promise<boolean> =>
  (await query(`SELECT 1 WHERE ${condition}`)).length > 0;

export const isSetUp = (database: Database): Promise<boolean> =>
  holds(database, `to_regclass('${REGISTRY}') IS NOT NULL`);

/** Creates Tidemark's own schemas on its first start in a database. */
export async function setUpDatabase(database: Database): Promise<void> {
  if (await isSetUp(database)) return;
  await database.transaction(async (sql) => {
    await lockRegistry(sql);
    if (await holds(sql, HOLDS_OTHER_APP)) throw new UserError(OTHER_APP_PROBLEM);
    for (const statement of [...CACHE_DEFINITION, ...DEFINITION]) await sql.query(statement);
  });
}
