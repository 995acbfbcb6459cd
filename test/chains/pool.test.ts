import { afterEach, beforeEach, expect, test, vi } from "vitest";
import type { Transport } from "../../src/chains/pool/json-rpc.ts";
import { Origin } from "../../src/chains/pool/origin.ts";
import { createPool } from "../../src/chains/pool/pool.ts";
import { RpcError } from "../../src/chains/pool/rpc-error.ts";
import { UserError } from "../../src/shared/errors.ts";

beforeEach(() => void vi.useFakeTimers({ now: 0 }));
afterEach(() => void vi.useRealTimers());

const origins = (count: number) =>
  Array.from({ length: count }, (_, i) => new Origin(`rpc[${i}]`, {} as Transport));

async function openPool(count: number) {
  const pool = createPool(origins(count), async () => 100);
  await pool.open();
  return pool;
}

const gapsInSeconds = (times: number[]) =>
  times.slice(1).map((time, i) => Math.round((time - times[i]) / 1000));

test("a failing origin cools for 2 s, 10 s, 60 s and then 5 min, while the other serves", async () => {
  const pool = await openPool(2);
  const tried: number[] = [];
  for (let elapsed = 0; elapsed < 700_000; elapsed += 100) {
    const served = await pool.run(1, async (origin) => {
      if (origin === pool.origins[1]) return origin.label;
      tried.push(Date.now());
      throw new RpcError("broken", "down");
    });
    expect(served).toBe("rpc[1]");
    await vi.advanceTimersByTimeAsync(100);
  }
  expect(gapsInSeconds(tried)).toEqual([2, 10, 60, 300, 300]);
});

test("when all are cooling, one is probed every 5 s, and work resumes at the first answer", async () => {
  const pool = await openPool(2);
  const tried: number[] = [];
  const result = pool.run(1, async () => {
    tried.push(Date.now());
    if (Date.now() < 100_000) throw new RpcError("broken", "down");
    return "served";
  });
  await vi.advanceTimersByTimeAsync(106_000);
  expect(await result).toBe("served");
  expect(new Set(gapsInSeconds(tried.filter((time) => time > 30_000)))).toEqual(new Set([5]));
});

test("no probe cuts a Retry-After short", async () => {
  const pool = await openPool(1);
  const tried: number[] = [];
  void pool.run(1, async () => {
    if (tried.push(Date.now()) === 1) throw new RpcError("throttled", "HTTP 429", 40_000);
  });
  await vi.advanceTimersByTimeAsync(41_000);
  expect(gapsInSeconds(tried)).toEqual([40]);
});

test("concurrency settles near what the origin allows", async () => {
  const pool = await openPool(1);
  let [active, refused] = [0, 0];
  const jobs = Array.from({ length: 600 }, () =>
    pool.run(1, async () => {
      const isOver = ++active > 6;
      await new Promise((resolve) => setTimeout(resolve, 100));
      active--;
      if (isOver && ++refused) throw new RpcError("throttled", "too many requests");
    }),
  );
  await vi.runAllTimersAsync();
  await Promise.all(jobs);
  expect(refused).toBeLessThan(600 * 0.15);
  expect(Date.now()).toBeLessThan((600 * 100) / 3);
});

test("an origin that proves wrong after start-up is dropped for good", async () => {
  const [late, good] = origins(2);
  const pool = createPool([late, good], async (origin) => {
    if (origin === good) return 100;
    throw Date.now() < 1000 ? new RpcError("broken", "down") : new UserError("another chain");
  });
  await pool.open();
  const used = new Set();
  for (let i = 0; i < 50; i++) {
    used.add(await pool.run(1, async (origin) => origin));
    await vi.advanceTimersByTimeAsync(200);
  }
  expect([...used]).toEqual([good]);
  expect(late.state).toBe("rejected");
});
