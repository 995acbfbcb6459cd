import type { Database } from "../database/database.ts";
import type { Environment } from "../declaration/environment.ts";
import { listen } from "../http/server.ts";
import { createSite, type Site } from "../http/site.ts";
import { log } from "../shared/log.ts";
import type { Exit } from "./exit.ts";

/** Listens until the process exits, and then lets requests that are under way finish. */
export async function openSite(
  database: Database,
  { apiKeys, host, port }: Environment,
  exit: Exit,
): Promise<Site & { url: string }> {
  const site = createSite(database, apiKeys);
  const { url, close } = await listen(site, host, port);
  exit.defer(close);
  exit.defer(site.release);
  log.info(
    `Listening on ${url} ${apiKeys.length > 0 ? "with API keys" : "for this machine only (no API_KEYS)"}`,
  );
  return { ...site, url };
}
