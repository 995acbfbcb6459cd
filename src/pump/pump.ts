import { setTimeout as sleep } from "node:timers/promises";
import { log } from "../shared/log.ts";
import { connect, describeRedisError, refusalOf } from "./connection.ts";
import { type Confirm, lead } from "./lead.ts";
import { createNotices } from "./notices.ts";
import { STREAM_KEY } from "./scripts.ts";
import type { Settings } from "./settings.ts";
import { openSource } from "./source.ts";
import { openStream } from "./stream.ts";

export type Pump = {
  /** Frees the lease, which also fences off any write that is still to come. */
  stop(): Promise<void>;
};

const CONTEND_MS = 500;
const CONNECTING_MS = 25;

/** Leads or stands by until it is stopped. `fail` hears of a fault that waiting cannot mend. */
export function startPump(settings: Settings, fail: (error: unknown) => void): Pump {
  const source = openSource(settings);
  const redis = connect(settings.redisUrl);
  const stream = openStream(redis, settings.maxLength);
  const notify = createNotices();
  const stopping = new AbortController();
  const { signal } = stopping;

  function onRedisError(error: unknown): undefined {
    if (signal.aborted) return;
    const refusal = refusalOf(error);
    if (!refusal) return void notify("warn", `Waiting for Redis (${describeRedisError(error)})`);
    stopping.abort();
    fail(refusal);
  }

  const confirm: Confirm = async (write) => {
    const isWritten = await write.catch(onRedisError);
    if (signal.aborted || isWritten === undefined) return false;
    if (isWritten) notify("info", `Leading: writing the feed to ${STREAM_KEY}`);
    else notify("warn", "Stopped writing: the lease was lost, or the data in Redis changed");
    return isWritten;
  };

  async function contend(): Promise<void> {
    const term = await stream.begin().then((begun) => {
      if (!begun) notify("info", "Standing by: another pump holds the lease");
      return begun;
    }, onRedisError);
    if (!term || signal.aborted) return;
    if (term.start === "empty") log.info("Redis holds no stream. Filling it from the feed's beginning");
    if (term.start === "rebuilt") log.warn("The stream and its cursor disagree. Rebuilding from the feed");
    await lead(source, term, confirm);
  }

  async function run(): Promise<void> {
    while (!signal.aborted) {
      const isConnected = redis.status === "ready";
      if (isConnected) await contend();
      await sleep(isConnected ? CONTEND_MS : CONNECTING_MS);
    }
  }

  /** A standby with a wrong key should fail now, and not when the leader is gone. */
  async function checkAccess(): Promise<void> {
    for await (const _ of source({ cursor: "now", limit: 1, signal })) return;
  }

  redis.on("error", onRedisError);
  Promise.all([run(), checkAccess()]).catch(fail);

  return {
    async stop() {
      stopping.abort();
      // If Redis is away, the lease runs out by itself.
      await stream.release().catch(() => {});
      redis.disconnect();
    },
  };
}
