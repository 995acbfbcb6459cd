import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { cors } from "hono/cors";
import type { Engine } from "../engine/engine.ts";
import type { Feed } from "../feed/feed.ts";
import type { Project } from "../modules/project.ts";
import { requireAccess } from "./auth.ts";
import { ApiError, toApiError } from "./errors.ts";
import { explorerRoutes } from "./explorer.ts";
import { feedRoutes } from "./feed.ts";
import { graphqlRoute } from "./graphql/route.ts";
import { chainHealthRoute, openHealthRoutes } from "./health.ts";
import { LIMITS } from "./limits.ts";
import { metricsRoute } from "./metrics.ts";
import { openApiDocument } from "./openapi.ts";
import type { TableReader } from "./query/reader.ts";
import { tableRoutes } from "./tables.ts";

type Options = {
  project: Project;
  reader: TableReader;
  apiKeys: string[];
  /** Absent under stock Ponder, which serves its own health routes and has no feed. */
  live?: { engine: Engine; feed: Feed; closing: AbortSignal };
};

export function createApp({ project, reader, apiKeys, live }: Options): Hono {
  const app = new Hono();
  const { tables, http } = project;

  app.use((c, next) => {
    c.header("x-content-type-options", "nosniff");
    c.header("cache-control", "no-store");
    return next();
  });
  if (http.cors.length > 0) {
    const origin = http.cors.includes("*") ? "*" : http.cors;
    app.use(cors({ origin, allowMethods: ["GET", "POST"], allowHeaders: ["authorization", "content-type"] }));
  }

  app.route("/", explorerRoutes());
  if (live) app.route("/", openHealthRoutes(live.engine));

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
    app.route("/", chainHealthRoute(live.engine)).route("/", metricsRoute(live.engine, live.feed));
    app.route("/v1/feed", feedRoutes(project, live.feed, live.closing));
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
