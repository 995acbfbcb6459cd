import { numberToHex } from "viem";
import { describe, expect, test } from "vitest";
import { addressOf, hashOf, MockChain, type RawLog, transfer } from "../support/mock-chain.ts";
import { type Behaviour, isRange, serveChain } from "../support/mock-rpc.ts";
import { allLogs, scanChain } from "../support/scan.ts";

const chain = new MockChain().mineMany(400, (number) =>
  number % 4 ? [] : [transfer(1, 2, 3n), transfer(2, 3, 4n)],
);

type Log = RawLog & { blockTimestamp: unknown };

const altering = (alter: (logs: Log[]) => unknown): Behaviour => ({
  answer: (call, logs) => (isRange(call) ? alter(logs as Log[]) : undefined),
});

const withLast =
  (change: Partial<Log>, count = 1) =>
  (logs: Log[]) =>
    logs.map((log, index) => (index >= logs.length - count ? { ...log, ...change } : log));

describe("a false reply is never used, and the next origin is asked", () => {
  test.each<[string, (logs: Log[]) => unknown, RegExp]>([
    ["a log outside the range", withLast({ blockNumber: numberToHex(5000) }), /block 5000 came for blocks/],
    ["a log of another contract", withLast({ address: addressOf("other") }), /does not match the filter/],
    ["a log of another event", withLast({ topics: [hashOf("other")] }), /does not match the filter/],
    ["two logs at one index", withLast({ logIndex: "0x0" }), /two different logs/],
    ["two hashes for one block", withLast({ blockHash: hashOf("fork") }), /two block hashes/],
    ["an orphaned last block", withLast({ blockHash: hashOf("fork") }, 2), /not from the canonical block/],
    ["data that is not hex", withLast({ data: "0x'\t" }), /data is not hex/],
    ["null", () => null, /not a list/],
  ])("%s", async (_, alter, complaint) => {
    const [liar, honest] = [await serveChain(chain, altering(alter)), await serveChain(chain)];
    const { logs, pool } = await scanChain(chain, [liar.url, honest.url]);
    expect(logs).toEqual(allLogs(chain));
    expect(pool.origins[0].lastError).toMatch(complaint);
    expect(pool.origins.map(({ state }) => state)).toEqual(["cooling", "ok"]);
  });
});

describe("a harmless oddity is put right", () => {
  test.each<[string, (logs: Log[]) => unknown]>([
    ["repeated logs", (logs) => [...logs, ...logs]],
    ["logs out of order", (logs) => logs.toReversed()],
    [
      "upper-case hex",
      (logs) => logs.map((log) => ({ ...log, address: `0x${log.address.slice(2).toUpperCase()}` })),
    ],
    ["a removed log", (logs) => [...logs, { ...logs[0], blockHash: hashOf("fork"), removed: true }]],
  ])("%s", async (_, alter) => {
    expect((await scanChain(chain, [(await serveChain(chain, altering(alter))).url])).logs).toEqual(
      allLogs(chain),
    );
  });
});

describe("timestamps in logs", () => {
  test.each<[string, (log: Log) => unknown, number]>([
    ["as hex are used", (log) => log.blockTimestamp, 3],
    ["as JSON numbers are used", (log) => Number(log.blockTimestamp), 3],
    ["that are absent give way to headers", () => undefined, 100],
    ["that are zero give way to headers", () => "0x0", 100],
    ["in milliseconds give way to headers", (log) => Number(log.blockTimestamp) * 1000, 103],
    [
      "that go back once give way to headers",
      (log) => (log.blockNumber === "0x28" ? 5 : log.blockTimestamp),
      100,
    ],
  ])("%s", async (_, stamp, headers) => {
    const rpc = await serveChain(
      chain,
      altering((logs) => logs.map((log) => ({ ...log, blockTimestamp: stamp(log) }))),
    );
    expect((await scanChain(chain, [rpc.url])).logs).toEqual(allLogs(chain));
    expect(rpc.calls.filter(({ method }) => method === "eth_getBlockByNumber")).toHaveLength(headers);
  });
});

test("an origin is never asked past the head that it has shown", async () => {
  const long = new MockChain().mineMany(9000, () => [transfer(1, 2, 3n)]);
  const [behind, ahead] = [await serveChain(long, { lag: 4500 }), await serveChain(long)];
  expect((await scanChain(long, [behind.url, ahead.url])).logs).toEqual(allLogs(long));
  const asked = behind.calls.filter(isRange).map(({ to }) => to);
  expect(asked.length).toBeGreaterThan(0);
  expect(Math.max(...asked)).toBeLessThanOrEqual(4500);
});
