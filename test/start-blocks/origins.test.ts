import { describe, expect, test } from "vitest";
import { UserError } from "../../src/shared/errors.ts";
import { checkStartBlocks, resolveAutoStarts } from "../../src/start-blocks/index.ts";
import { addressOf, MockChain, TOKEN, transfer } from "../support/mock-chain.ts";
import { type Behaviour, isRange, serveChain } from "../support/mock-rpc.ts";
import {
  archive,
  check,
  emptyBefore,
  ignoresPins,
  load,
  openPool,
  prunedBefore,
  rangeLimit,
  withCode,
} from "./support.ts";

const DEPLOYED = 1_000;
const chain = new MockChain().mineMany(3_000, (number) =>
  [1_010, 1_990].includes(number) ? [transfer(1, 2, 3n)] : [],
);
const code = (state = archive) => withCode({ [TOKEN]: DEPLOYED }, state);

const declare = (rpc: string | string[], sources: Record<string, object>) =>
  load({
    chains: { main: { id: 999, rpc } },
    sources: Object.fromEntries(
      Object.entries(sources).map(([name, keys]) => [
        name,
        { module: "erc20", chain: "main", address: TOKEN, ...keys },
      ]),
    ),
  });

/** Checks the sources on one origin, and counts the HTTP requests that this takes. */
async function run(behaviour: Behaviour, sources: Record<string, object>) {
  let requests = 0;
  const rpc = await serveChain(chain, {
    ...behaviour,
    respond(calls) {
      requests++;
      return behaviour.respond?.(calls);
    },
  });
  const project = declare(rpc.url, sources);
  const pool = await openPool(project);
  requests = 0;
  const result = await checkStartBlocks(pool, project.sources).catch((error) => {
    expect(error).toBeInstanceOf(UserError);
    return error.message;
  });
  expect(pool.origins[0].state).toBe("ok");
  return { result, requests, calls: rpc.calls };
}

const outcome = async (behaviour: Behaviour, startBlock: number) => {
  const { result } = await run(behaviour, { token: { startBlock } });
  return result.token ?? result;
};

test("block 0 and a partial source cost no request", async () => {
  const sources = { token: {}, late: { address: addressOf("late"), startBlock: 2_000, partial: true } };
  expect(await run({}, sources)).toMatchObject({ result: { token: "proved", late: "partial" }, requests: 0 });
});

describe("with old state", () => {
  test("the deployment block is proved by one request", async () => {
    expect(await run({ respond: code() }, { token: { startBlock: DEPLOYED } })).toMatchObject({
      result: { token: "proved" },
      requests: 1,
    });
  });

  test("many sources and addresses share their batches", async () => {
    const tokens = Array.from({ length: 200 }, (_, i) => addressOf(i));
    const respond = withCode(Object.fromEntries(tokens.map((token, i) => [token, DEPLOYED + i])));
    const source = (i: number) => ({ address: tokens.slice(i, i + 50), startBlock: DEPLOYED + i });
    const { result, requests } = await run(
      { respond },
      { a: source(0), b: source(50), c: source(100), d: source(150) },
    );
    expect(result).toEqual({ a: "proved", b: "proved", c: "proved", d: "proved" });
    expect(requests).toBe(3);
  });

  test("the refusal names the earliest of many contracts", async () => {
    const tokens = Array.from({ length: 20 }, (_, i) => addressOf(i));
    const respond = withCode(Object.fromEntries(tokens.map((token, i) => [token, 2_100 - i * 50])));
    const { result } = await run({ respond }, { token: { address: tokens, startBlock: 1_500 } });
    expect(result).toContain(`${tokens[19]} was deployed in block 1150,`);
  });

  test.each([DEPLOYED + 1, 2_900, 9_000])(
    "block %i is refused, however quiet the contract",
    async (start) => {
      expect(await outcome({ respond: code(), answer: rangeLimit(50) }, start)).toContain("Set it to 1000,");
    },
  );

  test("a pruned node names a deployment that it still holds", async () => {
    expect(await outcome({ respond: code(prunedBefore(900)) }, 1_005)).toContain("Set it to 1000,");
  });

  test("an origin that takes no batches, or throttles for a moment, still proves it", async () => {
    const answer = rangeLimit(50);
    const noBatches: Behaviour["respond"] = (calls) =>
      calls.length > 1 ? Response.json({ id: null, error: { message: "no" } }) : code()?.(calls);
    let throttles = 1;
    const busy: Behaviour["respond"] = (calls) =>
      calls[0].method === "eth_getCode" && throttles-- > 0
        ? new Response("", { status: 429 })
        : code()?.(calls);
    for (const respond of [noBatches, busy])
      expect(await outcome({ respond, answer }, DEPLOYED)).toBe("proved");
  });

  test("pruned state that is reported as empty does not hide earlier logs", async () => {
    expect(await outcome({ respond: code(emptyBefore(1_500)) }, 2_000)).toContain("Set it to 1010,");
    expect(await outcome({ respond: code(emptyBefore(2_800)) }, 2_000)).toContain("has a log in block 1010,");
  });
});

describe.each([
  ["ignores the block", code(ignoresPins)],
  ["refuses old state", code(prunedBefore(2_900))],
  ["holds state only from after the deployment", code(prunedBefore(1_500))],
  ["lacks eth_getCode", undefined],
])("an origin that %s", (_, respond) => {
  test("proves a start by finding no logs back to block 0", async () => {
    expect(await outcome({ respond }, DEPLOYED)).toBe("proved");
  });

  test("refuses a start after the first log, and names its block", async () => {
    expect(await outcome({ respond }, 2_000)).toMatch(/has a log in block 1010, .* Set it to 1010,/);
  });

  test("with 50-block ranges, refuses on a nearby log", async () => {
    expect(await outcome({ respond, answer: rangeLimit(50) }, 2_000)).toContain("which is 1990 or earlier");
  });

  test("with 50-block ranges, gives up within its budget", async () => {
    const { result, requests } = await run(
      { respond, answer: rangeLimit(50) },
      { token: { startBlock: DEPLOYED } },
    );
    expect(result).toEqual({ token: "unproved" });
    expect(requests).toBe(13);
  });

  test("cannot resolve auto, unless another origin can", async () => {
    const [poor, good] = [await serveChain(chain, { respond }), await serveChain(chain, { respond: code() })];
    const sources = { token: { startBlock: "auto" } };
    await expect(resolveAutoStarts(declare(poor.url, sources))).rejects.toThrow(
      /indexer\.yaml:\d+: sources\.token\.startBlock: auto cannot prove .*main rpc\[0\] .* Write the block's number/,
    );
    expect((await resolveAutoStarts(declare([poor.url, good.url], sources))).sources[0].startBlock).toBe(
      DEPLOYED,
    );
  });
});

test("a range limit in unknown words is found by trial", async () => {
  expect(await outcome({ answer: rangeLimit(100, "no") }, 2_000)).toContain("which is 1010 or earlier");
});

test("the budget for logs covers all of a chain's sources", async () => {
  const sources = Array.from({ length: 30 }, (_, i) => [
    `t${i}`,
    { address: addressOf(i), startBlock: 2_000 + i },
  ]);
  const { result, calls } = await run({ answer: rangeLimit(50) }, Object.fromEntries(sources));
  expect(new Set(Object.values(result))).toEqual(new Set(["unproved"]));
  expect(calls.filter(isRange)).toHaveLength(12);
});

test("an origin that has not reached the start block proves nothing", async () => {
  expect(await outcome({ respond: code(), lag: 2_500 }, 2_000)).toBe("unproved");
});

test("an origin that is down at first is waited for", async () => {
  const rpc = await serveChain(chain, { respond: () => "drop" });
  const project = declare(rpc.url, { token: { startBlock: 2_000 } });
  const pool = await openPool(project);
  rpc.behaviour.respond = code();
  await expect(checkStartBlocks(pool, project.sources)).rejects.toThrow("was deployed in block 1000");
});

describe("a token that is split between sources", () => {
  const split = async (early: object, startBlock: number) =>
    (await run({ respond: code() }, { late: { startBlock }, early: { endBlock: 1_499, ...early } })).result;

  test("is complete when the parts meet", async () => {
    expect(await split({ startBlock: DEPLOYED }, 1_500)).toEqual({ early: "proved", late: "proved" });
  });

  test("is as partial as its first part", async () => {
    expect(await split({ startBlock: 1_200, partial: true }, 1_500)).toEqual({
      early: "partial",
      late: "partial",
    });
  });

  test("is refused for a gap", async () => {
    expect(await split({}, 1_600)).toMatch(/^[^\n]*sources\.late\.startBlock: .* Set it to 1500,[^\n]*$/);
  });

  test("is not covered by a source with other tables", async () => {
    expect(await split({ module: "abi", abi: "E(uint8)" }, 1_500)).toContain("Set it to 1000,");
  });
});

describe("auto", () => {
  const resolve = async (behaviour: Behaviour, keys: object = {}) =>
    resolveAutoStarts(
      declare((await serveChain(chain, behaviour)).url, { token: { startBlock: "auto", ...keys } }),
    );

  test("makes no request unless it is declared", async () => {
    const rpc = await serveChain(chain);
    const project = declare(rpc.url, { token: { startBlock: 5 } });
    expect(await resolveAutoStarts(project)).toBe(project);
    expect(rpc.calls).toEqual([]);
  });

  test("gives a block that passes the check", async () => {
    expect(await check(await resolve({ respond: code(), answer: rangeLimit(50) }))).toEqual({
      token: "proved",
    });
  });

  test.each([
    [{ respond: code(emptyBefore(2_000)) }, {}, "has a log in block 1010, before its state shows a contract"],
    [{ respond: code() }, { address: addressOf("typo") }, `has no contract at ${addressOf("typo")}`],
    [
      { respond: code() },
      { endBlock: 999 },
      "sources.token.endBlock: it is before the deployment, in block 1000.",
    ],
    [{ respond: () => "drop" as const }, {}, "main rpc[0] does not answer."],
  ])("says why it fails: %#", async (behaviour, keys, message) => {
    await expect(resolve(behaviour, keys)).rejects.toThrow(message);
  });
});
