import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { cors } from "hono/cors";
import type { Readers } from "../database/database.ts";
import type { Service } from "../deployments/service.ts";
import type { Catalogue } from "../modules/catalogue.ts";
import { requireAccess } from "./auth.ts";
import { ApiError, toApiError } from "./errors.ts";
import { explorerRoutes } from "./explorer.ts";
import { feedRoutes } from "./feed.ts";
import { graphqlRoute } from "./graphql/route.ts";
import { chainHealthRoute, openHealthRoutes } from "./health.ts";
import { LIMITS } from "./limits.ts";
import { metricsRoute } from "./metrics.ts";
import { openFeed } from "./open-feed.ts";
import { openApiDocument } from "./openapi.ts";
import { createTableReader } from "./query/reader.ts";
import { tableRoutes } from "./tables.ts";

type Options = {
  catalogue: Catalogue;
  read: Readers["read"];
  apiKeys: string[];
  /** Absent under stock Ponder, which serves its own health routes and has no feed. */
  live?: { service: Service; readers: Readers; closing: AbortSignal };
};

export function createApp({ catalogue, read, apiKeys, live }: Options): Hono {
  const app = new Hono();
  const { tables, http } = catalogue;
  const reader = createTableReader(catalogue, read, live?.service.schema);

  app.use((c, next) => {
    c.header("x-content-type-options", "nosniff");
    c.header("cache-control", "no-store");
    return next();
  });
  if (http.cors.length > 0) {
    const origin = http.cors.includes("*") ? "*" : http.cors;
    app.use(
      cors({
        origin,
        allowMethods: ["GET", "POST"],
        allowHeaders: ["authorization", "content-type", "last-event-id"],
      }),
    );
  }

  app.route("/", explorerRoutes());
  if (live) app.route("/", openHealthRoutes(live.service));

  // Every route below this line, and every unknown path, is private.
  app.use(requireAccess(apiKeys));
  app.use(
    bodyLimit({
      maxSize: LIMITS.bodyBytes,
      onError(c) {
        // The rest of the body is never read, so the connection cannot be used again.
        c.header("connection", "close");
        throw new ApiError(413, "body_too_large", `The body passes the limit of ${LIMITS.bodyBytes} bytes.`);
      },
    }),
  );
  if (live) {
    const { service, readers, closing } = live;
    const feed = openFeed(service, readers);
    app.route("/", chainHealthRoute(service, read)).route("/", metricsRoute(service, read, feed));
    app.route("/v1/feed", feedRoutes(service, feed, closing));
  }
  app.route("/graphql", graphqlRoute(tables, reader));
  app.route("/v1/tables", tableRoutes(tables, reader));
  app.get("/openapi.json", (c) => c.json(openApiDocument(tables)));
  app.all("*", () => {
    throw new ApiError(404, "not_found", "There is no such route. The routes are listed in /openapi.json.");
  });

  return app.onError((error, c) => {
    const { status, code, message } = toApiError(error);
    return c.json({ error: { code, message } }, status);
  });
}
