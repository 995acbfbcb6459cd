import { readFileSync } from "node:fs";
import { Redis } from "ioredis";
import { expect } from "vitest";
import type { FeedItem } from "../../src/client/types.d.ts";
import { createWorld, traffic } from "../feed/fixture.ts";
import { cleanUp } from "../support/cleanup.ts";
import { Consumer, itemsOf } from "../support/consumer.ts";
import { createFolder } from "../support/folder.ts";
import { TOKEN } from "../support/mock-chain.ts";
import { describeWith } from "../support/needs.ts";
import { describeWithPostgres } from "../support/postgres.ts";
import { findRedis, REDIS_INSTALL_HINT, startRedis } from "../support/redis-server.ts";
import { REPOSITORY, runCommand, runNode } from "../support/tidemark.ts";

export const STREAM = "tidemark:events";
export const CURSOR = "tidemark:cursor";
export const LEASE = "tidemark:lease";
export const KEY = "the-key-of-the-pump";

export const describeWithRedis = describeWith(findRedis() !== undefined, REDIS_INSTALL_HINT);

export const describeWithServers = (name: string, suite: () => void) =>
  describeWithPostgres(name, () => describeWithRedis("on Redis", suite));

export async function createRedis(settings?: string[], password?: string) {
  const server = await startRedis(settings);
  cleanUp(server.stop);
  const redis = new Redis(server.url, { password, retryStrategy: () => 50, maxRetriesPerRequest: null });
  redis.on("error", () => {});
  cleanUp(() => redis.disconnect());
  const entries = () => redis.xrange(STREAM, "-", "+");
  return { server, redis, entries };
}

export async function createService(blocks = 30) {
  const world = await createWorld(blocks);
  const tidemark = await world.deploy({ env: { API_KEYS: KEY } });
  return { ...world, tidemark };
}

export type Service = Awaited<ReturnType<typeof createService>>;

export function runPump(env: Record<string, string | undefined>, folder = createFolder()) {
  const pump = runCommand(folder, ["pump"], env);
  return { ...pump, says: (text: string) => expect.poll(pump.output).toContain(text) };
}

/** A Redis of its own for one test, with pumps and readers to run against it. */
export async function createRig({ main, logsOf, tidemark }: Service, settings?: string[]) {
  const { server, redis, entries } = await createRedis(settings);
  const env = { TIDEMARK_URL: tidemark.url, TIDEMARK_API_KEY: KEY, REDIS_URL: server.url };
  const expected = () => itemsOf(main, logsOf(TOKEN));

  /** Waits until the stream gives the chain's events, each once and in order, in unbroken sequence. */
  async function complete() {
    const consumer = async () => {
      const consumer = new Consumer();
      consumer.apply((await entries()).map(([, [, item]]): FeedItem => JSON.parse(item)));
      return consumer;
    };
    await expect.poll(async () => (await consumer()).events).toMatchObject(expected());
    const all = await entries();
    expect(all.map(([id, fields]) => [Number(id.split("-")[1]), fields[0], fields.length])).toEqual(
      all.map((_, index) => [index + 1, "item", 2]),
    );
    return consumer();
  }

  /** Runs the manual's example, as it is printed. */
  function startReader() {
    const [, code] = /```js\n(.*?)```/s.exec(readFileSync(`${REPOSITORY}docs/pump.md`, "utf8")) ?? [];
    const reader = runNode(["--input-type=module", "--eval", code], REPOSITORY, { REDIS_URL: server.url });
    return {
      ...reader,
      restarts: () => reader.output().split("starting again").length - 1,
      holds: (count = expected().length) =>
        expect.poll(reader.output).toMatch(new RegExp(`holding ${count} events\n$`)),
    };
  }

  return {
    server,
    redis,
    env,
    entries,
    expected,
    complete,
    startReader,
    mine: (blocks = 3) => main.mineMany(blocks, traffic),
    startPump: (more = {}) => runPump({ ...env, ...more }),
  };
}
