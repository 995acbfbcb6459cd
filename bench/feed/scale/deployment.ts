import type { Client } from "tidemark/client";
import { type ChainSpec, SOURCE, START_BLOCK } from "../../chain/spec.ts";
import { erc20Source, writeDeclaration } from "../../indexers/project.ts";
import { type Database, settle, startDatabase } from "../database.ts";
import { asEvent } from "../history.ts";
import { FEED_PAGE_SIZE } from "../seeded-chain.ts";
import { startTidemark, type Tidemark } from "../services.ts";
import {
  addQuietTransfer,
  appendCopy,
  QUIET_SOURCE,
  QUIET_TOKEN,
  withoutSecondaryIndexes,
} from "./copies.ts";

/** Where a consumer of `source`, or of both sources, stands: it has every event through `block`. */
export type Bookmark = { source?: string; cursor?: string; block: number };

export type Deployment = {
  database: Database;
  tidemark: Tidemark;
  lastBlock: number;
  /** Of both tables and both sources. */
  rows: number;
  bookmarks: Record<"middle" | "middleOfBoth" | "nearHead" | "head", Bookmark>;
};

const QUIET_TRANSFERS = 100;

/** These only shorten the loading. What is timed writes nothing. */
const LOAD_SETTINGS = ["fsync=off", "full_page_writes=off", "wal_level=minimal", "max_wal_senders=0"];

/** A slow page is to be timed, not cut off. */
const STATEMENT_TIMEOUT_MS = 120_000;

/** The bookmark from which the next page is the last. */
async function beforeLastPage(client: Client, start: Bookmark): Promise<Bookmark> {
  for (let bookmark = start; ; ) {
    const { source, cursor } = bookmark;
    const page = await client.feed({ source, cursor, limit: FEED_PAGE_SIZE });
    const last = page.items.at(-1);
    if (page.caughtUp || !last) return bookmark;
    bookmark = { source, cursor: page.cursor, block: asEvent(last).blockNumber };
  }
}

/** Indexes the chain and grows it to `copies` times its length, taking cursors from the feed on the way. */
export async function growDeployment(chain: ChainSpec, rpcUrl: string, copies: number): Promise<Deployment> {
  const database = await startDatabase(LOAD_SETTINGS);
  const declaration = writeDeclaration(rpcUrl, {
    sources: { [QUIET_SOURCE]: erc20Source(QUIET_TOKEN) },
    http: { statementTimeoutMs: STATEMENT_TIMEOUT_MS },
  });
  const tidemark = await startTidemark(database, declaration);
  const lastBlock = chain.blocks * copies;
  let length = 1;
  let quietTransfers = 0;

  async function growTo(target: number): Promise<void> {
    for (; length < target; length++) await appendCopy(database.sql, chain, length);
    for (; quietTransfers < (QUIET_TRANSFERS * length) / copies; quietTransfers++) {
      await addQuietTransfer(
        database.sql,
        START_BLOCK + Math.floor((lastBlock * quietTransfers) / QUIET_TRANSFERS),
      );
    }
  }

  async function bookmarkNow(source?: string): Promise<Bookmark> {
    // The server knows of no commit, so it would answer a repeated request from memory.
    const { cursor } = await tidemark.client.feed({ source, cursor: "now", limit: length });
    return { source, cursor, block: chain.blocks * length };
  }

  const { lastCopy, ...bookmarks } = await withoutSecondaryIndexes(database.sql, async () => {
    await growTo(copies / 2);
    const halfway = { middle: await bookmarkNow(SOURCE), middleOfBoth: await bookmarkNow() };
    await growTo(copies - 1);
    const lastCopy = await bookmarkNow(SOURCE);
    await growTo(copies);
    return { ...halfway, lastCopy, head: await bookmarkNow(SOURCE) };
  });
  await settle(database);

  return {
    database,
    tidemark,
    lastBlock,
    rows: chain.logs * copies + QUIET_TRANSFERS,
    bookmarks: { ...bookmarks, nearHead: await beforeLastPage(tidemark.client, lastCopy) },
  };
}
