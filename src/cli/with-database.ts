import type { Database } from "../database/database.ts";
import { openDatabase } from "../database/open.ts";
import { declarationPath, readEnvironment, readVariables } from "../declaration/environment.ts";
import { isSetUp } from "../deployments/registry.ts";
import { UserError } from "../shared/errors.ts";

/** Runs a command that works on an existing Tidemark database. */
export async function withDatabase(
  config: string | undefined,
  work: (database: Database) => Promise<void>,
): Promise<void> {
  const database = await openDatabase(readEnvironment(readVariables(declarationPath(config))).databaseUrl);
  try {
    if (!(await isSetUp(database)))
      throw new UserError("Tidemark has never run in this database. Check DATABASE_URL.");
    await work(database);
  } finally {
    await database.close();
  }
}
