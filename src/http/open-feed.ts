import type { Readers } from "../database/database.ts";
import type { Service } from "../deployments/service.ts";
import { createFeed, type Feed } from "../feed/feed.ts";
import { type ReadRows, readPage } from "../feed/page.ts";
import { LIMITS } from "./limits.ts";
import { createTableReader } from "./query/reader.ts";

/** The feed of one deployment. A snapshot's rows come through the same reader as the REST route's. */
export function openFeed({ catalogue, schema, commits }: Service, { readTogether }: Readers): Feed {
  return createFeed(
    (request) =>
      readTogether((read) => {
        const readRows: ReadRows = async (table, { chainIds, after, limit }) => {
          const page = { where: { chainId_in: chainIds }, after, limit: Math.min(limit, LIMITS.pageSize) };
          const { items, cursorOf, pageInfo } = await createTableReader(catalogue, read, schema).page(
            table,
            page,
          );
          return {
            rows: items.map((data) => ({ data, cursor: cursorOf(data) })),
            isLast: !pageInfo.hasNextPage,
          };
        };
        return readPage({ read, schema, readRows }, request);
      }),
    commits,
  );
}
