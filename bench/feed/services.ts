import { dirname } from "node:path";
import { type Client, createClient } from "tidemark/client";
import { freePort } from "../../test/support/net.ts";
import { ponderCommand } from "../indexers/ponder.ts";
import { isReady } from "../indexers/project.ts";
import { tidemarkCommand } from "../indexers/tidemark.ts";
import { type Command, type Running, startCommand } from "../process/start-command.ts";
import type { Database } from "./database.ts";

export type Service = Running & { url: string };
export type Tidemark = Service & { client: Client };

export const TIDEMARK_SCHEMA = "bench";
export const PONDER_SCHEMA = "stock";

const READY_TIMEOUT_SECONDS = 600;

async function startService(
  database: Database,
  commandFor: (env: Command["env"]) => Command,
): Promise<Service> {
  const port = await freePort();
  const running = await startCommand(commandFor({ DATABASE_URL: database.url, PORT: String(port) }));
  await running.waitFor(() => isReady(port), READY_TIMEOUT_SECONDS);
  return { ...running, url: `http://127.0.0.1:${port}` };
}

export async function startTidemark(database: Database, declarationPath: string): Promise<Tidemark> {
  const args = ["start", "--schema", TIDEMARK_SCHEMA];
  const service = await startService(database, (env) => tidemarkCommand(args, dirname(declarationPath), env));
  return { ...service, client: createClient({ url: service.url }) };
}

export const startPonder = (
  database: Database,
  project: string,
  variables: Command["env"],
): Promise<Service> =>
  startService(database, (env) => ponderCommand(PONDER_SCHEMA, project, { ...env, ...variables }));
