import { openPostgres } from "../database/postgres.ts";
import { declarationPath, readEnvironment, readVariables } from "../declaration/environment.ts";
import { followDeployment } from "../deployments/replica.ts";
import { UserError } from "../shared/errors.ts";
import { type Exit, handleExit } from "./exit.ts";
import { openSite } from "./site.ts";

type Options = { config?: string; schema?: string };

async function run({ config, schema }: Options, exit: Exit): Promise<void> {
  const environment = readEnvironment(readVariables(declarationPath(config)));
  if (!environment.databaseUrl)
    throw new UserError("A replica needs DATABASE_URL: only one process can open the embedded database.");
  const database = await openPostgres(environment.databaseUrl);
  exit.defer(database.close);
  const site = await openSite(database, environment, exit);
  await followDeployment(database, schema, site);
}

export async function serve(options: Options): Promise<void> {
  const exit = handleExit();
  await run(options, exit).catch(exit.fail);
}
