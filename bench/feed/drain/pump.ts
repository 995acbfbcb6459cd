import { tmpdir } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { Redis } from "ioredis";
import type { FeedItem } from "tidemark/client";
import { LIMITS } from "../../../src/http/limits.ts";
import { startRedis } from "../../../test/support/redis-server.ts";
import { count } from "../../format.ts";
import { tidemarkCommand } from "../../indexers/tidemark.ts";
import { cleanUpAtExit } from "../../process/cleanup.ts";
import { startCommand } from "../../process/start-command.ts";
import { temporaryFolder } from "../../process/temporary-folder.ts";
import type { Case } from "../case.ts";
import { settle } from "../database.ts";
import { type Backlog, indexBacklog, measureFeedRate } from "./backlog.ts";
import { checkFeed } from "./check.ts";
import { compareRates } from "./compare-rates.ts";

type Sighting = { entries: number; at: number };

const STREAM = "tidemark:events";
const TARGET = 0.5;
const POLL_MS = 5;
const TIMEOUT_SECONDS = 300;

/** The stream's length is polled, because the ids of its entries do not tell when they were written. */
async function sight(redis: Redis, least: number): Promise<Sighting> {
  for (;;) {
    const entries = await redis.xlen(STREAM);
    if (entries >= least) return { entries, at: performance.now() };
    await sleep(POLL_MS);
  }
}

async function readItems(redis: Redis): Promise<FeedItem[]> {
  return (await redis.xrange(STREAM, "-", "+")).map(([id, [field, item = "", ...others]]) => {
    if (field !== "item" || others.length > 0) throw new Error(`Entry ${id} has other fields than "item".`);
    return JSON.parse(item);
  });
}

/** Events a second as a new pump fills an empty Redis. */
async function measurePumpRate(
  { chain, tidemark, expected }: Backlog,
  redis: Redis,
  redisUrl: string,
): Promise<number> {
  await redis.flushall("SYNC");
  // The limit leaves room for a repeated entry, which trimming would hide.
  const env = {
    TIDEMARK_URL: tidemark.url,
    REDIS_URL: redisUrl,
    TIDEMARK_STREAM_MAX_LENGTH: String(2 * chain.logs),
  };
  const running = await startCommand(tidemarkCommand(["pump"], temporaryFolder(tmpdir()), env));
  const [first, last] = await Promise.all([
    sight(redis, 1),
    sight(redis, chain.logs),
    running.waitFor(async () => (await redis.xlen(STREAM)) >= chain.logs, TIMEOUT_SECONDS),
  ]);
  await running.stop();

  checkFeed("The Redis stream", await readItems(redis), expected);
  if (first.entries === last.entries) throw new Error("The pump wrote everything at once. Raise --scale.");
  // The first write starts the clock, so its entries do not count.
  return (last.entries - first.entries) / ((last.at - first.at) / 1000);
}

export const pump: Case = async (settings) => {
  const backlog = await indexBacklog(settings);
  await settle(backlog.database);
  const server = await startRedis();
  cleanUpAtExit(() => void server.stop());
  const redis = new Redis(server.url);
  cleanUpAtExit(() => redis.disconnect());

  const comparison = await compareRates(
    { label: "The pump", measureRate: () => measurePumpRate(backlog, redis, server.url) },
    { label: "/v1/feed", measureRate: () => measureFeedRate(backlog, LIMITS.feedPageSize) },
    TARGET,
  );
  return `${count(backlog.chain.logs)} events\n\n${comparison}`;
};
