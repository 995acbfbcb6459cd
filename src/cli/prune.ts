import { prune as pruneSchemas } from "../deployments/prune.ts";
import { log } from "../shared/log.ts";
import { withDatabase } from "./with-database.ts";

export const prune = ({ config, dryRun }: { config?: string; dryRun?: boolean }): Promise<void> =>
  withDatabase(config, async (database) => {
    for (const { schema, keptBecause } of await pruneSchemas(database, dryRun)) {
      if (keptBecause) log.info(`Kept schema ${schema}: ${keptBecause}`);
      else if (dryRun) log.info(`Would drop schema ${schema}`);
    }
  });
