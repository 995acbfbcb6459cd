import { setTimeout as sleep } from "node:timers/promises";
import { activeOf, NEXT_RANK, previousOf, REGISTRY, readRegistry } from "../deployments/registry.ts";
import { UserError } from "../shared/errors.ts";
import { log } from "../shared/log.ts";
import { withDatabase } from "./with-database.ts";

const WAIT_MS = 30_000;

/** Ranks the previous deployment as the newest. Its own writer then switches the views, with all the usual checks. */
export const rollback = ({ config }: { config?: string }): Promise<void> =>
  withDatabase(config, async ({ query }) => {
    const previous = previousOf(await readRegistry(query));
    if (!previous) throw new UserError("There is no earlier deployment to roll back to.");
    const { schema, isRunning } = previous;
    if (!isRunning) {
      throw new UserError(
        `The previous deployment is not running. Start its build with: tidemark start --schema ${schema} --promote`,
      );
    }
    await query(`UPDATE ${REGISTRY} SET rank = ${NEXT_RANK} WHERE schema = $1`, [schema]);
    for (
      const deadline = Date.now() + WAIT_MS;
      activeOf(await readRegistry(query))?.schema !== schema;
      await sleep(200)
    ) {
      if (Date.now() > deadline)
        throw new UserError(
          `Schema ${schema} will take the views once it can. Its /v1/health says why it has not yet.`,
        );
    }
    log.info(`The stable views point at schema ${schema} again`);
  });
