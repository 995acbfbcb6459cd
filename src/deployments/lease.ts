import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Sql } from "../database/database.ts";
import type { AnyDatabase } from "../database/open.ts";
import { UserError } from "../shared/errors.ts";
import { log } from "../shared/log.ts";
import { CHANNEL, lockHolders, REGISTRY, readRegistry, SESSION_LOCK, TRANSACTION_LOCK } from "./registry.ts";

/**
 * The right to write one schema. A session lock says that the writer is alive, and is freed when it dies.
 * A token in the registry says who the writer is, and every transaction checks it.
 */
export type Lease = {
  token: string;
  /** The first statement of each writing transaction. It also makes the commit durable and wakes the replicas. */
  fence(sql: Sql): Promise<void>;
  /** Shows that this writer is alive, and publishes its report. */
  beat(report: object): Promise<void>;
  release(): Promise<void>;
};

/** Another process has taken the schema over. */
export class FencedError extends UserError {}

/** A holder whose heartbeat is this old is frozen or cut off. */
export const FROZEN_AFTER_SECONDS = 10;
/** Long enough to tell a frozen holder from a live one, and for one that is draining to finish. */
const WAIT_MS = 15_000;
const RETRY_MS = 200;

/** Ends the sessions of a schema's writer, which frees its lock and rolls back what it had begun. */
export const endSessions = (query: Sql["query"], schema: string, ...keys: number[]): Promise<unknown> =>
  query(`SELECT pg_terminate_backend(pid) FROM (${lockHolders("$1", ...keys)}) AS holders`, [schema]);

/** `mayEvictBackfill` lets a deploy take the schema from a `tidemark backfill` that is still at work on it. */
export async function takeLease(
  database: AnyDatabase,
  schema: string,
  mayEvictBackfill: boolean,
): Promise<Lease> {
  const token = randomUUID();
  // The embedded database's folder is locked already.
  const session =
    database.kind === "postgres"
      ? database.session(async (client) => {
          const { rows } = await client.query("SELECT pg_try_advisory_lock($1, hashtext($2)) AS held", [
            SESSION_LOCK,
            schema,
          ]);
          return rows[0].held;
        })
      : undefined;

  const deadline = Date.now() + WAIT_MS;
  for (let tries = 0; session && !(await session.ensure()); tries++) {
    if (Date.now() > deadline)
      throw new UserError(
        `Another process is indexing into the schema "${schema}". Stop it, or choose another --schema.`,
      );
    if (tries === 0) log.info(`Waiting for another process to leave the schema ${schema}`);
    const holder = (await readRegistry(database.query)).find((row) => row.schema === schema);
    // A holder that has only just taken the lock has yet to replace its predecessor's heartbeat.
    const isFrozen = tries >= 5 && (holder?.silentSeconds ?? 0) > FROZEN_AFTER_SECONDS;
    if (isFrozen || (mayEvictBackfill && holder?.state === "prepared"))
      await endSessions(database.query, schema, SESSION_LOCK);
    await sleep(RETRY_MS);
  }

  function requireOwnRow(rows: unknown[]): void {
    if (rows.length === 0) throw new FencedError(`Another process has taken over the schema "${schema}".`);
  }

  return {
    token,

    async fence(sql) {
      // The row lock holds a takeover back until this transaction is over.
      const rows = await sql.query(
        `SELECT pg_advisory_xact_lock_shared(${TRANSACTION_LOCK}, hashtext(schema)), pg_notify('${CHANNEL}', 'commit'),
           set_config('synchronous_commit', 'on', true)
         FROM ${REGISTRY} WHERE schema = $1 AND writer = $2 FOR KEY SHARE`,
        [schema, token],
      );
      requireOwnRow(rows);
    },

    async beat(report) {
      const rows = await database.query(
        `UPDATE ${REGISTRY} SET heartbeat_at = now(), report = $3 WHERE schema = $1 AND writer = $2 RETURNING 1`,
        [schema, token, JSON.stringify(report)],
      );
      requireOwnRow(rows);
      // After an outage the lock must be taken again. The token guards the schema meanwhile.
      await session?.ensure().catch(() => {});
    },

    release: async () => session?.close(),
  };
}
