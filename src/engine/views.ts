import { type Database, identifier, type Sql } from "../database/database.ts";
import type { Table } from "../modules/table.ts";
import { messageOf, UserError } from "../shared/errors.ts";

export const VIEWS_SCHEMA = "tidemark";

/** Tells Tidemark's views from any that a user keeps in the same schema. */
const MARK = "A Tidemark stable view";

/** Replacing keeps grants and dependent views, but Postgres allows it only when columns are added at the end. */
async function pointView(sql: Sql, view: string, table: string): Promise<void> {
  await sql.query("SAVEPOINT replace_view");
  try {
    await sql.query(`CREATE OR REPLACE VIEW ${view} AS SELECT * FROM ${table}`);
  } catch {
    await sql.query("ROLLBACK TO replace_view");
    await sql.query(`DROP VIEW ${view}`);
    await sql.query(`CREATE VIEW ${view} AS SELECT * FROM ${table}`);
  }
  await sql.query(`COMMENT ON VIEW ${view} IS '${MARK}'`);
}

/** Points the stable views at a deployment's tables in one transaction, and drops those whose table is gone. */
export async function publishViews(database: Database, schema: string, tables: Table[]): Promise<void> {
  try {
    await database.transaction(async (sql) => {
      await sql.query(`SELECT pg_advisory_xact_lock(hashtext('${VIEWS_SCHEMA}'))`);
      await sql.query(`CREATE SCHEMA IF NOT EXISTS ${VIEWS_SCHEMA}`);
      const retired = await sql.query<{ name: string }>(
        `SELECT relname AS name FROM pg_class
         WHERE relnamespace = '${VIEWS_SCHEMA}'::regnamespace AND obj_description(oid, 'pg_class') = '${MARK}'`,
      );
      for (const { name } of retired.filter(({ name }) => !tables.some((table) => table.name === name))) {
        await sql.query(`DROP VIEW ${identifier(VIEWS_SCHEMA, name)}`);
      }
      for (const { name } of tables)
        await pointView(sql, identifier(VIEWS_SCHEMA, name), identifier(schema, name));
    });
  } catch (error) {
    const { detail } = error as { detail?: string };
    throw new UserError(
      `The stable views were not switched: ${messageOf(error)}${detail ? ` (${detail})` : ""}.`,
    );
  }
}
