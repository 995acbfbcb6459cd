import type { Client, FeedItem } from "tidemark/client";
import type { ChainSpec } from "../../chain/spec.ts";
import { writeDeclaration } from "../../indexers/project.ts";
import { startProvider } from "../../provider/start.ts";
import { expectedChecksums } from "../../rows/expected.ts";
import type { Checksums } from "../../rows/tables.ts";
import { type Settings, scaled } from "../case.ts";
import { type Database, startDatabase } from "../database.ts";
import { chainWith } from "../seeded-chain.ts";
import { startTidemark, type Tidemark } from "../services.ts";
import { checkFeed } from "./check.ts";

/** A Tidemark that has indexed a seeded chain, for a consumer that has read none of it. */
export type Backlog = {
  chain: ChainSpec;
  rpcUrl: string;
  database: Database;
  tidemark: Tidemark;
  expected: Checksums;
};

const EVENTS = 100_000;
const FEWEST_EVENTS = 20_000;

export async function indexBacklog({ scale, seed }: Settings): Promise<Backlog> {
  const chain = chainWith(scaled(EVENTS, scale, FEWEST_EVENTS), seed);
  const { url: rpcUrl } = await startProvider(chain);
  const database = await startDatabase();
  const tidemark = await startTidemark(database, writeDeclaration(rpcUrl));
  return { chain, rpcUrl, database, tidemark, expected: expectedChecksums(chain, chain.blocks) };
}

async function drainFeed(client: Client, limit: number): Promise<FeedItem[]> {
  const items: FeedItem[] = [];
  for (let cursor: string | undefined; ; ) {
    const page = await client.feed({ cursor, limit });
    items.push(...page.items);
    if (page.caughtUp) return items;
    cursor = page.cursor;
  }
}

/** Events a second over one whole drain, which is checked once the clock has stopped. */
export async function measureFeedRate({ tidemark, expected }: Backlog, limit: number): Promise<number> {
  const started = performance.now();
  const items = await drainFeed(tidemark.client, limit);
  const seconds = (performance.now() - started) / 1000;
  checkFeed("The feed", items, expected);
  return items.length / seconds;
}
