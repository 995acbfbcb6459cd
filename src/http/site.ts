import { Hono } from "hono";
import type { Database } from "../database/database.ts";
import type { Service } from "../deployments/service.ts";
import { createApp } from "./app.ts";
import { openHealthRoutes } from "./health.ts";

/** What a process serves: nothing but health at first, then one deployment after another. */
export type Site = {
  fetch: Hono["fetch"];
  show(service: Service): void;
  /** Ends the streams and long polls, whose consumers then resume elsewhere. */
  release(): void;
};

export function createSite(database: Database, apiKeys: string[]): Site {
  const report = () => ({ isReady: false, holdsViews: false, problem: null, chains: [] });
  const error = { code: "starting", message: "No deployment is being served yet. Try again shortly." };
  let app: Hono = new Hono().route("/", openHealthRoutes({ report })).all("*", (c) => c.json({ error }, 503));
  let closing = new AbortController();

  return {
    fetch: (...request) => app.fetch(...request),
    show(service) {
      closing.abort();
      closing = new AbortController();
      const { catalogue } = service;
      const readers = database.readers(catalogue.http.statementTimeoutMs);
      app = createApp({
        catalogue,
        read: readers.read,
        apiKeys,
        live: { service, readers, closing: closing.signal },
      });
    },
    release: () => closing.abort(),
  };
}
