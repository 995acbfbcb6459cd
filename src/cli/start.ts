import { resolve } from "node:path";
import { openEmbedded } from "../database/embedded.ts";
import { openPostgres } from "../database/postgres.ts";
import { declarationPath, readEnvironment, readVariables } from "../declaration/environment.ts";
import { planDeployment } from "../engine/deployment.ts";
import { createEngine } from "../engine/engine.ts";
import { createApp } from "../http/app.ts";
import { openFeed } from "../http/open-feed.ts";
import { createTableReader } from "../http/query/reader.ts";
import { listen } from "../http/server.ts";
import { loadProject } from "../modules/project.ts";
import { log } from "../shared/log.ts";
import { version } from "../shared/version.ts";
import { type Exit, handleExit } from "./exit.ts";
import { count, showProgress } from "./progress.ts";

type Options = { config?: string; schema?: string; dev?: boolean };

const EMBEDDED_FOLDER = ".tidemark";

async function run({ config, schema, dev = false }: Options, exit: Exit): Promise<void> {
  const file = declarationPath(config);
  const variables = readVariables(file);
  // `tidemark dev` runs this command, and watches the files that it is told of.
  const project = loadProject(file, variables, dev ? (path) => process.send?.(path) : undefined);
  const { databaseUrl, apiKeys, host, port, ...environment } = readEnvironment(variables);
  const deployment = planDeployment(project, schema ?? environment.schema, dev);

  const database = databaseUrl
    ? await openPostgres(databaseUrl, project.http.statementTimeoutMs)
    : await openEmbedded(resolve(EMBEDDED_FOLDER));
  exit.defer(database.close);

  const engine = createEngine(project, database, deployment);
  const reader = createTableReader(project, database.read, deployment.schema);
  const closing = new AbortController();
  const live = {
    engine,
    feed: openFeed(project, database, deployment.schema, engine.commits),
    closing: closing.signal,
  };
  const server = await listen(createApp({ project, reader, apiKeys, live }), host, port);
  exit.defer(engine.stop);
  exit.defer(server.close);
  exit.defer(() => closing.abort());
  const where = databaseUrl ? "Postgres" : `the embedded database (${EMBEDDED_FOLDER})`;
  log.info(`Tidemark ${version} is indexing into schema ${deployment.schema} of ${where}`);
  log.info(
    `Listening on ${server.url} ${apiKeys.length > 0 ? "with API keys" : "for this machine only (no API_KEYS)"}`,
  );

  const hideProgress = showProgress(engine.progress);
  exit.defer(hideProgress);
  const startedAt = Date.now();
  await engine.start(exit.fail);
  hideProgress();

  const seconds = (Date.now() - startedAt) / 1000;
  for (const { chain, indexed, events } of engine.progress) {
    const rate = `${count(events)} events, ${count(Math.round(events / seconds))} events/s`;
    log.info(`${chain.name} is at block ${count(indexed?.number ?? 0)} (${rate})`);
  }
  for (const { source, event, logs } of await engine.undecoded()) {
    log.warn(`${source}: ${count(logs)} log(s) did not decode as ${event}. Check the source's ABI.`);
  }
  log.info(`Ready in ${seconds.toFixed(1)} s. Explore at ${server.url}/explorer`);
}

export async function start(options: Options): Promise<void> {
  const exit = handleExit();
  await run(options, exit).catch(exit.fail);
}
