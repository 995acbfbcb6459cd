import { type Database, identifier, type Sql } from "../database/database.ts";
import { messageOf } from "../shared/errors.ts";
import { log } from "../shared/log.ts";
import { quote } from "../shared/redact.ts";
import { readCatalogue } from "./claim.ts";
import { activeOf, lockRegistry, previousOf, REGISTRY, type Registration, readRegistry } from "./registry.ts";

const KEEP_BACKFILL_SECONDS = 7 * 24 * 3600;

/** Why a deployment must stay, or undefined when it is retired. */
function reasonToKeep(row: Registration, registry: Registration[]): string | undefined {
  const active = activeOf(registry);
  if (row === active) return "it holds the stable views";
  if (row.isRunning) return "it is running";
  if (row === previousOf(registry)) return "it is the one to roll back to";
  if (row.state === "prepared")
    return row.silentSeconds < KEEP_BACKFILL_SECONDS
      ? "it is a backfill that waits for its deploy"
      : undefined;
  if (row.state === "deployed" && !row.hasBeenActive && row.rank > (active?.rank ?? 0))
    return "it has not finished its backfill";
  return undefined;
}

/** Something of a user's that dropping the schema would take along. */
async function findStranger(sql: Sql, schema: string): Promise<string | undefined> {
  const { tables } = await readCatalogue(sql.query, schema);
  const [stranger] = await sql.query<{ name: string }>(
    `WITH own AS (SELECT pg_class.* FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname = $1)
     SELECT oid::regclass::text AS name FROM own
     WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND relname <> ALL($2::text[]) AND relname !~ '^_(reorg__|ponder_|position$|undecoded$)'
     UNION ALL
     SELECT ev_class::regclass::text FROM pg_depend JOIN pg_rewrite ON pg_rewrite.oid = objid
     WHERE classid = 'pg_rewrite'::regclass AND refobjid IN (SELECT oid FROM own)
     UNION ALL
     SELECT 'a foreign key of ' || conrelid::regclass FROM pg_constraint WHERE confrelid IN (SELECT oid FROM own) LIMIT 1`,
    [schema, tables.map(({ name }) => name)],
  );
  return stranger?.name;
}

export type Pruned = { schema: string; keptBecause: string | undefined };

/** Drops the schemas of retired deployments, each in a transaction that checks it again. */
export async function prune(database: Database, isDryRun = false): Promise<Pruned[]> {
  async function pruneOne(sql: Sql, schema: string): Promise<string | undefined> {
    await sql.query("SET LOCAL lock_timeout = 2000");
    await lockRegistry(sql);
    const registry = await readRegistry(sql.query);
    const row = registry.find((row) => row.schema === schema);
    const reason = row ? reasonToKeep(row, registry) : "it was renamed";
    if (reason) return reason;
    if (!row?.madeSchema) return "Tidemark did not create it";
    const stranger = await findStranger(sql, schema);
    if (stranger) return `dropping it would also drop ${stranger}`;
    if (isDryRun) return undefined;
    await sql.query(`DROP SCHEMA IF EXISTS ${identifier(schema)} CASCADE`);
    // The row stays for its rank.
    await sql.query(
      `UPDATE ${REGISTRY} SET state = 'dropped', writer = NULL, activated_at = NULL, catalogue = '', report = NULL WHERE schema = $1`,
      [schema],
    );
    log.info(`Dropped the retired schema ${schema}`);
    return undefined;
  }

  const outcomes: Pruned[] = [];
  for (const { schema } of (await readRegistry(database.query)).filter(({ state }) => state !== "dropped")) {
    const keptBecause = await database
      .transaction((sql) => pruneOne(sql, schema))
      .catch((error) => quote(messageOf(error)));
    outcomes.push({ schema, keptBecause });
  }
  return outcomes;
}
