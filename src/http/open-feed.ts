import type { EventEmitter } from "node:events";
import type { Database } from "../database/database.ts";
import { createFeed, type Feed } from "../feed/feed.ts";
import { type ReadRows, readPage } from "../feed/page.ts";
import type { Project } from "../modules/project.ts";
import { LIMITS } from "./limits.ts";
import { createTableReader } from "./query/reader.ts";

/** The feed of one deployment. A snapshot's rows come through the same reader as the REST route's. */
export function openFeed(project: Project, database: Database, schema: string, commits: EventEmitter): Feed {
  return createFeed(
    (request) =>
      database.readTogether((read) => {
        const readRows: ReadRows = async (table, { chainIds, after, limit }) => {
          const page = { where: { chainId_in: chainIds }, after, limit: Math.min(limit, LIMITS.pageSize) };
          const { items, pageInfo } = await createTableReader(project, read, schema).page(table, page);
          return { rows: items, next: pageInfo.hasNextPage ? pageInfo.endCursor : null };
        };
        return readPage({ read, schema, readRows }, request);
      }),
    commits,
  );
}
