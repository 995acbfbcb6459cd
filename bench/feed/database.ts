import pg from "pg";
import { startPostgres } from "../../test/support/postgres-server.ts";
import { cleanUpAtExit } from "../process/cleanup.ts";

/** Writes through `sql` fire no ordinary trigger, so Ponder does not log them for a reorg. */
export type Database = { url: string; sql: pg.Client };

/** A Postgres server that lasts as long as the case. */
export async function startDatabase(settings: string[] = []): Promise<Database> {
  const postgres = await startPostgres(settings);
  cleanUpAtExit(postgres.stop);
  const sql = new pg.Client({
    connectionString: postgres.url(),
    options: "-c session_replication_role=replica",
  });
  // The server is stopped under it. A query that fails still rejects.
  sql.on("error", () => {});
  await sql.connect();
  return { url: postgres.url(), sql };
}

/** Does now what autovacuum and the checkpointer would otherwise do during a measurement. */
export async function settle({ sql }: Database): Promise<void> {
  await sql.query("VACUUM ANALYZE");
  await sql.query("CHECKPOINT");
}
