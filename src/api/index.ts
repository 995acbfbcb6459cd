import { db } from "ponder:api";
import { getConnInfo } from "@hono/node-server/conninfo";
import { Hono } from "hono";
import type { Sql } from "../database/database.ts";
import { isLoopback, readEnvironment, readVariables } from "../declaration/environment.ts";
import { createApp } from "../http/app.ts";
import { catalogueOf } from "../modules/catalogue.ts";
import { stockProject } from "../stock/project.ts";

const { project } = stockProject();
const { apiKeys } = readEnvironment(readVariables(project.file));
const read: Sql["query"] = async (text, params) => (await db.$client.query(text, params)).rows;

/** The API under `ponder start`. */
const app: Hono = new Hono()
  // Stock Ponder listens on every interface and allows every web origin.
  .use(async (c, next) => {
    const origin = c.req.header("origin");
    const isLocal =
      isLoopback(getConnInfo(c).remote.address ?? "") && (!origin || origin === new URL(c.req.url).origin);
    return apiKeys.length > 0 || isLocal
      ? next()
      : c.text("Set API_KEYS to serve anything but this machine.", 403);
  })
  .route("/", createApp({ catalogue: catalogueOf(project), read, apiKeys }));

export default app;
