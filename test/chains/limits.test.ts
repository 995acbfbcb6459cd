import { describe, expect, test } from "vitest";
import { everyBlock } from "../support/erc20.ts";
import { addressOf, hashOf, MockChain, TOKEN, transfer } from "../support/mock-chain.ts";
import { type Behaviour, type Call, isRange, serveChain } from "../support/mock-rpc.ts";
import { allLogs, scanChain, TRANSFERS } from "../support/scan.ts";

const chain = new MockChain().mineMany(6000, everyBlock(5));

const refuseWhen = (isRefused: (call: Call, result: unknown[]) => boolean, message: string): Behaviour => ({
  answer(call, result) {
    if (isRange(call) && isRefused(call, result as unknown[])) throw new Error(message);
  },
});

async function scanWith(behaviour: Behaviour, selection = TRANSFERS, target = chain) {
  const rpc = await serveChain(target, behaviour);
  const { logs, pool } = await scanChain(target, [rpc.url], selection);
  expect(logs).toEqual(allLogs(target));
  return { ranges: rpc.calls.filter(isRange), calls: rpc.calls, origin: pool.origins[0] };
}

describe("a limit on the range", () => {
  test.each([
    [50, "query exceeds max block range 50"],
    [100, "block range too large"],
    [100, "exceed maximum block range 100"],
    [100, "eth_getLogs is limited to a 100 range"],
    [100, "block range is too wide"],
    [100, "this exceeds your plan's quota of 100 blocks"],
    [100, "Block range limit exceeded."],
    [100, "ranges over 100 blocks are not supported on freetier"],
    [
      100,
      "You can make eth_getLogs requests with up to a 100 block range. Based on your parameters, this block range should work: [0x0, 0x63]",
    ],
    [37, "E4417: der Bereich ist unzulässig"],
  ])("of %i is found from %j with few wasted requests", async (limit, message) => {
    const { ranges, origin } = await scanWith(refuseWhen(({ from, to }) => to - from >= limit, message));
    // Learning from unknown words costs about a hundred requests, once.
    expect(ranges.length).toBeLessThan((6000 / limit) * 1.25 + (/E4417|quota/.test(message) ? 130 : 55));
    expect(origin.counts.failures).toBe(0);
  });

  test("is found when the origin only answers HTTP 413", async () => {
    const respond = ([call]: Call[]) =>
      isRange(call) && call.to - call.from >= 200 ? new Response("", { status: 413 }) : undefined;
    expect((await scanWith({ respond })).ranges.length).toBeLessThan(100);
  });
});

describe("a limit on the reply", () => {
  test.each(["query exceeds max results 40, retry with the range 1-200", "Response is too big", "nope"])(
    "%j narrows the range",
    async (message) => {
      expect((await scanWith(refuseWhen((_, logs) => logs.length > 40, message))).ranges.length).toBeLessThan(
        110,
      );
    },
  );

  test.each(["Response is too big", "nope"])(
    "%j for one block is got round through its receipts",
    async (message) => {
      const crowded = new MockChain().mineMany(40, (number) =>
        Array(number === 20 ? 60 : 1).fill(transfer(1, 2, 3n)),
      );
      const { calls } = await scanWith(
        refuseWhen((_, logs) => logs.length > 50, message),
        TRANSFERS,
        crowded,
      );
      expect(calls.filter(({ method }) => method === "eth_getTransactionReceipt")).toHaveLength(30);
    },
  );

  test("that cuts the logs off without a word loses none", async () => {
    const dense = new MockChain().mineMany(900, () => Array(3).fill(transfer(1, 2, 3n)));
    await scanWith(
      { answer: (call, logs) => (isRange(call) ? (logs as unknown[]).slice(0, 1000) : undefined) },
      TRANSFERS,
      dense,
    );
  });
});

describe("a limit on the filter", () => {
  test("of four topics leaves the topics out", async () => {
    const selection = {
      emitters: [TOKEN],
      topics: [...TRANSFERS.topics, ...[1, 2, 3, 4, 5].map((n) => hashOf(n))],
    };
    const { ranges } = await scanWith(
      refuseWhen(({ filter }) => (filter.topics?.[0].length ?? 0) > 4, "no"),
      selection,
    );
    expect(ranges.length).toBeLessThan(30);
  });

  test("of addresses splits them", async () => {
    const selection = {
      ...TRANSFERS,
      emitters: [...Array.from({ length: 30 }, (_, i) => addressOf(i)), TOKEN],
    };
    await scanWith(
      refuseWhen(
        ({ filter }) => (filter.address?.length ?? 0) > 10,
        "exceed max addresses or topics per search position",
      ),
      selection,
    );
  });

  test("thousands of addresses are asked for by topic alone, unless the origin insists on them", async () => {
    const selection = {
      ...TRANSFERS,
      emitters: [...Array.from({ length: 6000 }, (_, i) => addressOf(i)), TOKEN],
    };
    expect((await scanWith({}, selection)).ranges.filter(({ filter }) => filter.address)).toEqual([]);
    await scanWith(
      refuseWhen(({ filter }) => !filter.address, "Please specify an address"),
      selection,
    );
  });
});

describe("a limit on batches", () => {
  const error = { code: -32600, message: "no" };
  test.each<[string, number, Response | "drop"]>([
    ["a list of one error", 20, Response.json([{ id: 0, error }])],
    ["one error without an id", 20, Response.json({ id: null, error })],
    ["a dropped connection", 30, "drop"],
    ["no batches at all", 1, Response.json({ id: null, error })],
  ])("that shows as %s is found", async (_, limit, response) => {
    const respond = (calls: Call[]) =>
      calls.length <= limit ? undefined : response === "drop" ? response : response.clone();
    await scanWith({ timestamps: false, respond }, TRANSFERS, new MockChain().mineMany(300, everyBlock(1)));
  });
});

describe("throttling", () => {
  test("Retry-After is obeyed", async () => {
    const times: number[] = [];
    await scanWith(
      {
        respond([call]) {
          if (!isRange(call)) return undefined;
          return times.push(Date.now()) === 1
            ? new Response("", { status: 429, headers: { "retry-after": "2" } })
            : undefined;
        },
      },
      TRANSFERS,
      new MockChain().mineMany(100, everyBlock()),
    );
    expect(times[1] - times[0]).toBeGreaterThanOrEqual(2000);
  });

  test("a quota of calls, refused in the body, slows the scan and does not cool the origin", async () => {
    let [windowEnd, used] = [0, 0];
    const { origin } = await scanWith({
      answer(call) {
        if (Date.now() > windowEnd) [windowEnd, used] = [Date.now() + 500, 0];
        if (++used > 100) throw new Error("rate limited");
        if (isRange(call) && call.to - call.from >= 50) throw new Error("query exceeds max block range 50");
      },
    });
    expect(origin.counts.throttles).toBeGreaterThan(0);
    expect(origin.counts.failures).toBe(0);
  });

  test("errors that come at random do not wear the range down", async () => {
    let state = 7;
    const isUnlucky = () => {
      state = (state * 48271) % 2147483647;
      return state % 5 === 0;
    };
    const long = new MockChain().mineMany(30_000, everyBlock(100));
    const behaviour = refuseWhen(
      ({ from, to }) => to - from >= 200 || (to > from && isUnlucky()),
      "internal error",
    );
    expect((await scanWith(behaviour, TRANSFERS, long)).ranges.length).toBeLessThan(450);
  });
});
