import { setTimeout as sleep } from "node:timers/promises";
import { UserError } from "../../shared/errors.ts";
import { log } from "../../shared/log.ts";
import type { Origin } from "./origin.ts";
import { RpcError } from "./rpc-error.ts";

export type Pool = {
  origins: Origin[];
  /** Gives each origin a moment to be admitted, and throws if one is rejected. */
  open(): Promise<void>;
  /** Runs `job` on an origin that has shown `block`, and again on any after an RpcError, until it succeeds. */
  run<T>(block: number, job: (origin: Origin) => Promise<T>): Promise<T>;
  /** Cools an origin whose answer proved false after its job was over. */
  blame(origin: Origin, error: RpcError): void;
  /** The origins that could take a request now, or all that are left when none could. */
  usable(): Origin[];
  /** The pool less one origin. Its `run` throws a NoOtherOriginError when the rest are down or behind. */
  without(origin: Origin): Pool;
  /** Leaves every job, present and future, waiting for good. */
  close(): void;
  closed: AbortSignal;
};

export class NoOtherOriginError extends Error {}

/** Asks for the origin's latest block. Throws a UserError when the origin must never be used. */
export type ReadHead = (origin: Origin) => Promise<number>;

type Waiter = { block: number; among: Origin[]; grant(origin: Origin): void; refuse(error: Error): void };

const PROBE_INTERVAL_MS = 5_000;
const HEAD_INTERVAL_MS = 500;
const ADMISSION_WAIT_MS = 3_000;
const TICK_MS = 50;

export function createPool(origins: Origin[], readHead: ReadHead): Pool {
  let waiters: Waiter[] = [];
  const closing = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  let nextProbeAt = 0;
  const lastUse = new Map(origins.map((origin) => [origin, 0]));
  const refreshing = new Set<Origin>();
  let turn = 0;

  const hasRoom = (origin: Origin): boolean => origin.active + 1 <= origin.concurrency;
  const byTurn = (a: Origin, b: Origin): number => (lastUse.get(a) ?? 0) - (lastUse.get(b) ?? 0);
  const byLoad = (a: Origin, b: Origin): number =>
    a.active / a.concurrency - b.active / b.concurrency || byTurn(a, b);

  function claim(origin: Origin): Origin {
    origin.active++;
    lastUse.set(origin, ++turn);
    return origin;
  }

  function blame(origin: Origin, error: RpcError, incident = origin.incident): void {
    const rest = origin.failed(error, incident);
    if (rest === undefined) return;
    const message = `${origin.label}: ${error.message}; resting it for ${rest / 1000} s`;
    const isThrottled = error.failure === "throttled";
    if (!isThrottled) nextProbeAt = Date.now() + PROBE_INTERVAL_MS;
    // Throttling is routine on a free plan, so it is news only once.
    log[isThrottled && origin.counts.throttles > 1 ? "debug" : "warn"](message);
  }

  /** Runs one attempt on a claimed origin. Undefined means that it should be tried again. */
  async function attempt<T>(
    origin: Origin,
    job: (origin: Origin) => Promise<T>,
  ): Promise<{ value: T } | undefined> {
    const { incident } = origin;
    origin.counts.requests++;
    try {
      const value = await job(origin);
      origin.succeeded(incident);
      return { value };
    } catch (error) {
      if (!(error instanceof RpcError)) throw error;
      if (error.failure !== "lagging") blame(origin, error, incident);
      return undefined;
    } finally {
      origin.active--;
      queueMicrotask(dispatch);
    }
  }

  async function refresh(origin: Origin): Promise<void> {
    refreshing.add(origin);
    await attempt(claim(origin), async () => {
      try {
        origin.head = await readHead(origin);
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        origin.rejection = error;
        origin.head = -1;
      } finally {
        origin.headAskedAt = Date.now();
        refreshing.delete(origin);
      }
    });
  }

  function refreshInBackground(origin: Origin): void {
    if (refreshing.has(origin) || Date.now() < origin.headAskedAt + HEAD_INTERVAL_MS) return;
    void refresh(origin).then(() => origin.rejection && log.error(origin.rejection.message));
  }

  /** Hands the waiter an origin if one is free. Otherwise it starts what could free one. */
  function serve({ block, among, grant, refuse }: Waiter): boolean {
    const isBehind = ({ head, headAskedAt }: Origin): boolean =>
      head >= 0 && head < block && Date.now() < headAskedAt + HEAD_INTERVAL_MS;
    if (among !== origins && among.every((origin) => origin.isDown || isBehind(origin))) {
      refuse(new NoOtherOriginError());
      return true;
    }

    const healthy = among.filter(({ state }) => state === "ok");
    const able = healthy.filter(({ head }) => head >= block);
    const [free] = able.filter(hasRoom).sort(byLoad);
    for (const origin of healthy) {
      if (origin.head < (free ? 0 : block)) refreshInBackground(origin);
    }
    if (free) {
      grant(claim(free));
      return true;
    }

    const [cooling] = among.filter(({ state, active }) => state === "cooling" && active === 0).sort(byTurn);
    if (able.length > 0 || !cooling || Date.now() < nextProbeAt) return false;
    nextProbeAt = Date.now() + PROBE_INTERVAL_MS;
    refreshInBackground(cooling);
    return false;
  }

  function dispatch(): void {
    const rejection = origins.every(({ rejection }) => rejection) && origins[0]?.rejection;
    if (rejection) for (const { refuse } of waiters.splice(0)) refuse(rejection);
    // The lowest block goes first, since indexing waits on it. If it cannot be served, no higher one can.
    let isFull = false;
    waiters = waiters.filter((waiter) => {
      if (closing.signal.aborted || (!isFull && serve(waiter))) return false;
      isFull ||= waiter.among === origins;
      return true;
    });
    clearTimeout(timer);
    if (waiters.length > 0) timer = setTimeout(dispatch, TICK_MS);
  }

  const viewOf = (among: Origin[]): Pool => ({
    origins: among,
    blame,
    without: (origin) => viewOf(among.filter((other) => other !== origin)),
    close: () => closing.abort(),
    closed: closing.signal,

    async open() {
      await Promise.race([
        Promise.all(origins.map(refresh)),
        sleep(ADMISSION_WAIT_MS, undefined, { ref: false }),
      ]);
      const rejection = origins.find(({ rejection }) => rejection)?.rejection;
      if (rejection) throw rejection;
    },

    async run(block, job) {
      for (;;) {
        const origin = await new Promise<Origin>((grant, refuse) => {
          const place = waiters.findLastIndex((waiter) => waiter.block <= block) + 1;
          waiters.splice(place, 0, { block, among, grant, refuse });
          dispatch();
        });
        const outcome = await attempt(origin, job);
        if (outcome) return outcome.value;
      }
    },

    usable() {
      const healthy = among.filter(({ state, head }) => state === "ok" && head >= 0);
      return healthy.length > 0 ? healthy : among;
    },
  });
  return viewOf(origins);
}
