import { cpSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CHAIN_ID, TOKEN } from "../../chain/spec.ts";
import { REPOSITORY, tablesIn } from "../../indexers/project.ts";
import { temporaryFolder } from "../../process/temporary-folder.ts";
import { columnList, FIELDS, HISTORY_TABLES, type HistoryTable, type Row } from "../history.ts";
import { queryGraphql } from "../requests.ts";
import { FEED_PAGE_SIZE } from "../seeded-chain.ts";
import { PONDER_SCHEMA, startPonder, TIDEMARK_SCHEMA } from "../services.ts";
import type { Backlog } from "./backlog.ts";
import { checkRows } from "./check.ts";

type Page = { items: Row[]; pageInfo: { hasNextPage: boolean; endCursor: string } };

/** Ponder writes generated files into its project, so it gets a copy. */
function copyProject(): string {
  const project = temporaryFolder(tmpdir());
  cpSync(new URL("../../ponder-app", import.meta.url), project, { recursive: true });
  writeFileSync(join(project, "package.json"), JSON.stringify({ private: true, type: "module" }));
  symlinkSync(join(REPOSITORY, "node_modules"), join(project, "node_modules"));
  return project;
}

/** Starts a plain Ponder app, fills its tables with the backlog's rows and returns its URL. */
export async function servePonderGraphql({ database, rpcUrl }: Backlog): Promise<string> {
  const variables = { CHAIN_ID: String(CHAIN_ID), RPC_URL: rpcUrl, TOKEN, NODE_ENV: "production" };
  const { url } = await startPonder(database, copyProject(), variables);
  for (const table of HISTORY_TABLES) {
    await database.sql.query(
      `INSERT INTO ${tablesIn(PONDER_SCHEMA)[table]} (${columnList(table)})
       SELECT ${columnList(table)} FROM ${tablesIn(TIDEMARK_SCHEMA)[table]} ORDER BY block_number, log_index`,
    );
  }
  return url;
}

async function drainTable(url: string, table: HistoryTable): Promise<Row[]> {
  const query = `query ($after: String) {
    page: ${table}s(limit: ${FEED_PAGE_SIZE}, after: $after) {
      items { ${FIELDS[table].join(" ")} }
      pageInfo { hasNextPage endCursor }
    }
  }`;
  const rows: Row[] = [];
  for (let after: string | undefined; ; ) {
    const { page } = await queryGraphql<{ page: Page }>(url, query, { after });
    rows.push(...page.items);
    if (!page.pageInfo.hasNextPage) return rows;
    after = page.pageInfo.endCursor;
  }
}

/** Rows a second over both tables, which are checked once the clock has stopped. */
export async function measureGraphqlRate(url: string, { expected }: Backlog): Promise<number> {
  const started = performance.now();
  const rows = { transfer: await drainTable(url, "transfer"), approval: await drainTable(url, "approval") };
  const seconds = (performance.now() - started) / 1000;
  checkRows("Ponder's GraphQL", rows, expected);
  return (rows.transfer.length + rows.approval.length) / seconds;
}
