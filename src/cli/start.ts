import { readUndecoded } from "../database/bookkeeping.ts";
import type { Database } from "../database/database.ts";
import { EMBEDDED_FOLDER, openDatabase } from "../database/open.ts";
import { declarationPath, readEnvironment, readVariables } from "../declaration/environment.ts";
import { FencedError } from "../deployments/lease.ts";
import { type Deployment, planDeployment } from "../deployments/plan.ts";
import { deploy, type Running } from "../engine/deploy.ts";
import { loadProject } from "../modules/project.ts";
import { count } from "../shared/count.ts";
import { log } from "../shared/log.ts";
import { version } from "../shared/version.ts";
import { resolveAutoStarts } from "../start-blocks/index.ts";
import { type Exit, handleExit } from "./exit.ts";
import { showProgress } from "./progress.ts";
import { openSite } from "./site.ts";

type Options = { config?: string; schema?: string; promote?: boolean };

async function announce({ schema, report }: Running, database: Database, seconds: number): Promise<void> {
  for (const { name, indexed, events } of report().chains) {
    log.info(
      `${name} is at block ${count(indexed?.number ?? 0)} (${count(events)} events, ${count(Math.round(events / seconds))} events/s)`,
    );
  }
  for (const { source, event, logs } of await readUndecoded(database.query, schema)) {
    log.warn(`${source}: ${count(logs)} log(s) did not decode as ${event}. Check the source's ABI.`);
  }
}

async function run(
  mode: Deployment["mode"],
  { config, schema, promote = false }: Options,
  exit: Exit,
): Promise<void> {
  const file = declarationPath(config);
  const variables = readVariables(file);
  // `tidemark dev` runs this command, and watches the files that it is told of.
  const declared = loadProject(file, variables, mode === "dev" ? (path) => process.send?.(path) : undefined);
  const environment = readEnvironment(variables);
  const project = await resolveAutoStarts(declared);
  // A backfill is named after its build, where the next deploy finds it.
  const named = schema ?? (mode === "backfill" ? undefined : environment.schema);
  const deployment = planDeployment(project, { schema: named, mode, promote });

  const database = await openDatabase(environment.databaseUrl);
  let running: Running | undefined;
  exit.defer(database.close);
  exit.defer(() => running?.stop());
  const where = database.kind === "postgres" ? "Postgres" : `the embedded database (${EMBEDDED_FOLDER})`;
  log.info(`Tidemark ${version} is indexing into schema ${deployment.schema} of ${where}`);
  const site = mode === "backfill" ? undefined : await openSite(database, environment, exit);

  for (; ; deployment.promote = false) {
    const startedAt = Date.now();
    running = await deploy(project, database, deployment);
    site?.show(running);
    const hideProgress = showProgress(running);
    exit.defer(hideProgress);
    const isReady = await Promise.race([running.ready.then(() => true), running.outdated]).finally(
      hideProgress,
    );

    if (isReady) {
      const seconds = (Date.now() - startedAt) / 1000;
      await announce(running, database, seconds);
      if (!site)
        return log.info(
          `Backfilled in ${seconds.toFixed(1)} s. The next start of this build adopts the work.`,
        );
      log.info(`Ready in ${seconds.toFixed(1)} s. Explore at ${site.url}/explorer`);
    }
    await running.outdated;
    await running.stop();
  }
}

export async function start({ dev, ...options }: Options & { dev?: boolean }): Promise<void> {
  const exit = handleExit();
  await run(dev ? "dev" : "start", options, exit).catch(exit.fail);
}

export async function backfill(options: Options): Promise<void> {
  const exit = handleExit();
  await run("backfill", options, exit).then(exit.succeed, (error) => {
    if (!(error instanceof FencedError)) return exit.fail(error);
    log.info("A deploy has adopted this backfill, and carries it on");
    exit.succeed();
  });
}
