import type { AnyDatabase } from "../../database/open.ts";
import { throughOutages } from "../../database/outage.ts";
import { KEEP_ALIVE } from "../../database/postgres.ts";
import type { Chain } from "../../declaration/chain.ts";
import type { Deployment } from "../../deployments/plan.ts";
import type { Table } from "../../modules/table.ts";
import { messageOf, UserError } from "../../shared/errors.ts";
import { createCommon } from "./common.ts";
import type {
  Common,
  CrashRecoveryCheckpoint,
  IndexingBuild,
  Internals,
  NamespaceBuild,
  PonderDatabase,
  PreBuild,
  SchemaBuild,
} from "./internals.ts";
import { loadInternals } from "./load.js";
import { releaseClosedClients } from "./pools.ts";
import { toPonderTable } from "./tables.ts";

/** Ponder with the deployment's schema created or recovered, and locked. */
export type OpenPonder = {
  internals: Internals;
  buildId: string;
  common: Common;
  preBuild: PreBuild;
  namespaceBuild: NamespaceBuild;
  schemaBuild: SchemaBuild;
  database: PonderDatabase;
  crashRecoveryCheckpoint: CrashRecoveryCheckpoint;
};

/** The most blocks in one backfill transaction, before Ponder shares them out among the chains. */
const BLOCKS_PER_PAGE = 8_192;

function explain(error: unknown, schema: string): unknown {
  if (!/previously used|already exists/.test(messageOf(error))) return error;
  return new UserError(
    `The schema "${schema}" holds another app's tables. Choose a new --schema, or omit it.`,
  );
}

export async function openPonder(
  database: AnyDatabase,
  { schema, buildId, mode }: Deployment,
  chains: Chain[],
  tables: Table[],
): Promise<OpenPonder> {
  const internals = await loadInternals();
  const common = createCommon(internals, mode === "dev" ? "dev" : "start", {
    syncEventsQuerySize: BLOCKS_PER_PAGE * (chains.length + 1),
    // The lease has already shut the last writer out, so there is no need to wait for its heartbeat to age.
    databaseHeartbeatTimeout: -Infinity,
  });
  const namespaceBuild = { schema, viewsSchema: undefined };
  Object.assign(globalThis, { PONDER_NAMESPACE_BUILD: namespaceBuild });

  const preBuild: PreBuild = {
    ordering: "multichain",
    databaseConfig:
      database.kind === "embedded"
        ? { kind: "pglite_test", instance: database.instance }
        : { kind: "postgres", poolConfig: { connectionString: database.url, max: 8, ...KEEP_ALIVE } },
  };
  const definitions = Object.fromEntries(
    tables.map((table) => [table.name, toPonderTable(internals.onchainTable, table)]),
  );
  const { statements } = internals.buildSchema({ schema: definitions, preBuild });
  const schemaBuild = { schema: definitions, statements };

  // Ponder drops the indexes that it knows of on every restart, and building them again can take hours.
  const withoutIndexes = { ...schemaBuild, statements: { ...statements, indexes: { sql: [], json: [] } } };
  const ponderDatabase = internals.createDatabase({
    common,
    namespace: namespaceBuild,
    preBuild,
    schemaBuild: withoutIndexes,
  });
  const { driver } = ponderDatabase;
  if (driver.dialect === "postgres")
    for (const pool of [driver.user, driver.admin]) releaseClosedClients(pool);

  // Ponder refuses a head that went back since the last run. Tidemark compares block hashes instead.
  const finalizedBlocks = chains.map(() => ({ timestamp: `0x${"f".repeat(16)}` }));
  const migrate = (): Promise<CrashRecoveryCheckpoint> =>
    ponderDatabase.migrate({ buildId, chains, finalizedBlocks } as unknown as IndexingBuild);
  try {
    const crashRecoveryCheckpoint = await (database.kind === "embedded"
      ? database.transaction(migrate)
      : throughOutages(migrate));
    return {
      internals,
      buildId,
      common,
      preBuild,
      namespaceBuild,
      schemaBuild,
      database: ponderDatabase,
      crashRecoveryCheckpoint,
    };
  } catch (error) {
    throw explain(error, schema);
  }
}
