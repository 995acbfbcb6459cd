import { identifier, type Sql } from "../database/database.ts";
import type { Table } from "../modules/table.ts";
import { lockViews } from "./view-locks.ts";

export const VIEWS_SCHEMA = "tidemark";

/** Tells Tidemark's views from any that a user keeps in the same schema. */
const MARK = "A Tidemark stable view";

const CANNOT_REPLACE = "42P16";

/** Statements that give a view's present grants back, for the columns that it will still have. */
async function grantsOn(sql: Sql, view: string, columns: string[]): Promise<string[]> {
  const rows = await sql.query<{ statement: string }>(
    `SELECT format('GRANT %s %s ON %s TO %s %s', privilege_type, columns, $1::text,
       CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END,
       CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END) AS statement
     FROM (SELECT '' AS columns, relacl AS acl FROM pg_class WHERE oid = $1::regclass UNION ALL
           SELECT format('(%I)', attname), attacl FROM pg_attribute WHERE attrelid = $1::regclass AND attname = ANY($2::text[])
          ) AS granted, aclexplode(acl)`,
    [view, columns],
  );
  return rows.map(({ statement }) => statement);
}

async function pointView(sql: Sql, schema: string, table: Table, present: string[]): Promise<void> {
  const view = identifier(VIEWS_SCHEMA, table.name);
  const wanted = table.columns.map(({ name }) => name);
  // Replacing keeps grants and dependent views, but Postgres allows it only when new columns come last.
  const columns = new Set([...present.filter((name) => wanted.includes(name)), ...wanted]);
  const definition = `VIEW ${view} AS SELECT ${[...columns].map((name) => identifier(name))} FROM ${identifier(schema, table.name)}`;
  // A view of that name that is not Tidemark's must make this fail, and not be replaced.
  const create = present.length > 0 ? "CREATE OR REPLACE" : "CREATE";
  await sql.query("SAVEPOINT replace_view");
  try {
    await sql.query(`${create} ${definition}`);
  } catch (error) {
    if (Object(error).code !== CANNOT_REPLACE) throw error;
    await sql.query("ROLLBACK TO replace_view");
    const grants = await grantsOn(sql, view, wanted);
    for (const statement of [`DROP VIEW ${view}`, `CREATE ${definition}`, ...grants])
      await sql.query(statement);
  }
  await sql.query(`COMMENT ON VIEW ${view} IS '${MARK}'`);
}

/** Points the stable views at a schema's tables, and drops those whose table is gone. */
export async function pointViews(sql: Sql, schema: string, tables: Table[]): Promise<void> {
  await sql.query(`CREATE SCHEMA IF NOT EXISTS ${VIEWS_SCHEMA}`);
  const views = await sql.query<{ name: string; columns: string[] }>(
    `SELECT relname AS name, array_agg(attname::text ORDER BY attnum) AS columns
     FROM pg_class JOIN pg_attribute ON attrelid = oid
     WHERE relnamespace = '${VIEWS_SCHEMA}'::regnamespace AND obj_description(oid, 'pg_class') = '${MARK}' GROUP BY 1`,
  );
  await lockViews(
    sql,
    views.map(({ name }) => identifier(VIEWS_SCHEMA, name)),
  );
  for (const { name } of views.filter(({ name }) => !tables.some((table) => table.name === name))) {
    await sql.query(`DROP VIEW ${identifier(VIEWS_SCHEMA, name)}`);
  }
  for (const table of tables) {
    await pointView(sql, schema, table, views.find(({ name }) => name === table.name)?.columns ?? []);
  }
}
