import type { Database } from "../database/database.ts";
import type { Environment } from "../declaration/environment.ts";
import { listen } from "../http/server.ts";
import { createSite, type Site } from "../http/site.ts";
import { log } from "../shared/log.ts";
import type { Exit } from "./exit.ts";

type OpenSite = Site & {
  url: string;
  /** Requests that arrive during `work` wait for its end. */
  holdRequests(work: () => Promise<void>): Promise<void>;
};

/** Listens until the process exits, and then lets requests that are under way finish. */
export async function openSite(
  database: Database,
  { apiKeys, host, port }: Environment,
  exit: Exit,
): Promise<OpenSite> {
  const site = createSite(database, apiKeys);
  let held: Promise<void> | undefined;
  const fetch: Site["fetch"] = (...request) =>
    held ? held.then(() => site.fetch(...request)) : site.fetch(...request);
  const { url, close } = await listen({ fetch }, host, port);
  exit.defer(close);
  exit.defer(site.release);
  log.info(
    `Listening on ${url} ${apiKeys.length > 0 ? "with API keys" : "for this machine only (no API_KEYS)"}`,
  );
  return {
    ...site,
    url,
    holdRequests(work) {
      held = work().finally(() => (held = undefined));
      return held;
    },
  };
}
