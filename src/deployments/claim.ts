import { readRepairs } from "../backfill/repairs.ts";
import { identifier, type Sql } from "../database/database.ts";
import type { AnyDatabase } from "../database/open.ts";
import { type Catalogue, catalogueOf, decodeCatalogue, encodeCatalogue } from "../modules/catalogue.ts";
import type { Project } from "../modules/project.ts";
import { digest } from "../shared/digest.ts";
import { UserError } from "../shared/errors.ts";
import { log } from "../shared/log.ts";
import { endSessions, type Lease, takeLease } from "./lease.ts";
import type { Deployment } from "./plan.ts";
import {
  lockRegistry,
  NEXT_RANK,
  REGISTRY,
  type Registration,
  readRegistry,
  SESSION_LOCK,
  TRANSACTION_LOCK,
} from "./registry.ts";

export type Claim = { lease: Lease; catalogue: Catalogue };

export const countRepairs = ({ chains }: Catalogue): number =>
  chains.flatMap(({ repairs }) => repairs).length;

export async function readCatalogue(query: Sql["query"], schema: string): Promise<Catalogue> {
  const [row] = await query<{ catalogue: string }>(`SELECT catalogue FROM ${REGISTRY} WHERE schema = $1`, [
    schema,
  ]);
  return decodeCatalogue(row?.catalogue ?? "{}");
}

const schemaExists = async (sql: Sql, schema: string): Promise<boolean> =>
  (await sql.query("SELECT 1 FROM pg_namespace WHERE nspname = $1", [schema])).length > 0;

/** Makes sure that the schema's last writer has no transaction open, and can open no other. */
async function fenceOff(sql: Sql, schema: string): Promise<void> {
  await endSessions(sql.query, schema, TRANSACTION_LOCK);
  await sql.query(`SELECT 1 FROM ${REGISTRY} WHERE schema = $1 FOR UPDATE`, [schema]);
  await sql.query(`UPDATE ${REGISTRY} SET writer = NULL WHERE schema = $1`, [schema]);
}

/** Views on the schema's tables follow it to its new name. */
async function rename(sql: Sql, from: string, to: string, state: Registration["state"]): Promise<void> {
  if (await schemaExists(sql, from))
    await sql.query(`ALTER SCHEMA ${identifier(from)} RENAME TO ${identifier(to)}`);
  await sql.query(`UPDATE ${REGISTRY} SET schema = $2, state = $3 WHERE schema = $1`, [from, to, state]);
}

function requireSameBuild(own: Registration | undefined, { schema, buildId, mode }: Deployment): void {
  if (!own || own.state === "dropped" || mode === "dev" || own.buildId === buildId) return;
  throw new UserError(
    `The schema "${schema}" holds another declaration's or version's tables. Choose a new --schema, or omit it.`,
  );
}

/** Renames the work of a `tidemark backfill` of the same build to this deployment's schema. */
async function adoptBackfill(
  sql: Sql,
  registry: Registration[],
  { schema, buildId }: Deployment,
): Promise<Registration | undefined> {
  const prepared = registry.find(
    (row) => row.state === "prepared" && row.buildId === buildId && row.madeSchema,
  );
  if (!prepared || (await schemaExists(sql, schema))) return undefined;
  await endSessions(sql.query, prepared.schema, SESSION_LOCK);
  await fenceOff(sql, prepared.schema);
  await rename(sql, prepared.schema, schema, "prepared");
  log.info(`Adopted the backfill in schema ${prepared.schema}`);
  return prepared;
}

async function register(
  sql: Sql,
  project: Project,
  deployment: Deployment,
  token: string,
): Promise<Catalogue> {
  const { schema, buildId, mode, promote } = deployment;
  await lockRegistry(sql);
  const registry = await readRegistry(sql.query);
  let own = registry.find((row) => row.schema === schema);
  requireSameBuild(own, deployment);
  if (own) await fenceOff(sql, schema);
  else if (mode === "start") own = await adoptBackfill(sql, registry, deployment);

  const catalogue = catalogueOf(
    project,
    await readRepairs(
      sql.query,
      project.chains.map(({ id }) => id),
    ),
  );
  const hasRows = own !== undefined && own.state !== "dropped" && mode !== "dev";
  if (hasRows && countRepairs(await readCatalogue(sql.query, schema)) < countRepairs(catalogue)) {
    if (!own?.madeSchema)
      throw new UserError(`The rows in schema "${schema}" are from before a repair. Choose a new --schema.`);
    // The stable views keep serving the old rows until the new ones have caught up.
    await rename(sql, schema, `tidemark_superseded_${digest([schema, token], 10)}`, "superseded");
    log.info(`Rebuilding schema ${schema} after a repair`);
  }

  // A deployment keeps its rank for good, so that a restart never makes an old one look new.
  const keptRank = own && !promote && own.state !== "prepared" ? own.rank : null;
  const isPrepared = mode === "backfill" && own?.state !== "deployed";
  await sql.query(
    `INSERT INTO ${REGISTRY} AS old (schema, build_id, rank, state, made_schema, writer, heartbeat_at, catalogue)
     VALUES ($1, $2, coalesce($3, ${NEXT_RANK}), $4, $5, $6, now(), $7)
     ON CONFLICT (schema) DO UPDATE SET (build_id, rank, state, made_schema, writer, heartbeat_at, catalogue) =
       ($2, excluded.rank, $4, old.made_schema OR $5, $6, now(), $7)`,
    [
      schema,
      buildId,
      keptRank,
      isPrepared ? "prepared" : "deployed",
      !(await schemaExists(sql, schema)),
      token,
      encodeCatalogue(catalogue),
    ],
  );
  return catalogue;
}

/** Makes this process the one writer of the deployment's schema. */
export async function claimSchema(
  database: AnyDatabase,
  project: Project,
  deployment: Deployment,
): Promise<Claim> {
  const registry = await readRegistry(database.query);
  requireSameBuild(
    registry.find(({ schema }) => schema === deployment.schema),
    deployment,
  );
  const lease = await takeLease(database, deployment.schema, deployment.mode === "start");
  return {
    lease,
    catalogue: await database.transaction((sql) => register(sql, project, deployment, lease.token)),
  };
}
