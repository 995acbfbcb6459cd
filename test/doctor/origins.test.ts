import { expect, test } from "vitest";
import { ignoresPins, prunedBefore, rangeLimit, withCode } from "../start-blocks/support.ts";
import { TOKEN } from "../support/mock-chain.ts";
import { type Behaviour, serveChain } from "../support/mock-rpc.ts";
import { chain, DEPLOYED, examine, silentServer } from "./support.ts";

const deployments = { [TOKEN]: DEPLOYED };
const serve = async (behaviour: Behaviour = {}) =>
  (await serveChain(chain, { respond: withCode(deployments), ...behaviour })).url;

const noFinalizedTag: Behaviour["answer"] = ({ params }) => (params[0] === "finalized" ? null : undefined);
const wrongTimestamps: Behaviour["answer"] = ({ method }, logs) =>
  method === "eth_getLogs" ? (logs as object[]).map((log) => ({ ...log, blockTimestamp: "0x5" })) : undefined;
const noLogs: Behaviour["answer"] = rangeLimit(0, "not allowed");

test.each<[Behaviour, string]>([
  [{ finalizedDepth: 7 }, 'ok main rpc[1]: Its "finalized" tag is 7 blocks behind'],
  [
    { answer: rangeLimit(50) },
    "warn main rpc[1]: Its widest log range is 50 blocks, so a long backfill is slow.",
  ],
  [{ answer: rangeLimit(2_000, "no") }, "ok main rpc[1]: Its widest log range is about 1,"],
  [{ answer: noLogs }, "warn main rpc[1]: It gives no logs (not allowed)."],
  [{ timestamps: false }, "warn main rpc[1]: Its logs carry no blockTimestamp"],
  [{ answer: wrongTimestamps }, "warn main rpc[1]: Its logs carry a wrong blockTimestamp"],
  [{ lag: 200 }, "warn main rpc[1]: It trails the best origin by 200 blocks."],
  [{ respond: withCode(deployments, ignoresPins) }, "warn main rpc[1]: It ignores the block in a state call"],
  [{ respond: withCode(deployments, prunedBefore(2_900)) }, "warn main rpc[1]: It refuses old state."],
  [{ respond: withCode({}) }, `warn main rpc[1]: It has no contract at ${TOKEN}.`],
  [{ respond: undefined }, "warn main rpc[1]: It does not answer eth_getCode."],
  [{ respond: () => new Response("", { status: 401 }) }, "warn main rpc[1]: It cannot be used: HTTP 401."],
  [{ respond: () => new Response("", { status: 429 }) }, "warn main rpc[1]: It is throttling"],
])("a second origin is judged by itself, and stops nothing: %#", async (behaviour, expected) => {
  const report = await examine({ rpc: [await serve(), await serve(behaviour)] }, { startBlock: DEPLOYED });
  expect(report).toContain(expected);
  expect(report).not.toMatch(/^fail|^warn main (rpc\[0\]|start)/m);
});

test.each<[Behaviour, object, string]>([
  [{}, { id: 1 }, "fail main rpc[0]: main rpc[0] serves chain 999, but chains.main.id is 1."],
  [{ answer: noFinalizedTag }, {}, 'fail main rpc[0]: main rpc[0] does not serve the "finalized" tag'],
  [{ answer: noFinalizedTag }, { finality: 5 }, 'ok main rpc[0]: It has no "finalized" tag'],
  [{ answer: noLogs }, {}, "fail main: No origin can be indexed from."],
  [{ respond: () => "drop" }, {}, "fail main: No origin can be indexed from."],
])("an only origin: %#", async (behaviour, settings, expected) => {
  expect(await examine({ rpc: await serve(behaviour), ...settings })).toContain(expected);
});

test("start blocks are resolved, refused or left unproved as `start` would", async () => {
  const rpc = await serve();
  expect(await examine({ rpc }, { startBlock: "auto" })).toContain(
    "token starts at block 100 (auto), which is proved",
  );
  expect(await examine({ rpc }, { startBlock: 101 })).toMatch(/^fail main start blocks: .* Set it to 100,/m);
  const blind = await serveChain(chain, { answer: rangeLimit(1) });
  expect(await examine({ rpc: blind.url }, { startBlock: DEPLOYED })).toMatch(
    /^warn main start blocks: .* unproved/m,
  );
});

test("an origin, a socket and a database that hang do not hold up the rest", async () => {
  const silent = await silentServer();
  const settings = { rpc: [`http://${silent}`, await serve()], ws: `ws://${silent}` };
  const startedAt = Date.now();
  const report = await examine(
    settings,
    { startBlock: 101 },
    { DATABASE_URL: `postgres://${silent}/x` },
    12_000,
  );
  expect(Date.now() - startedAt).toBeLessThan(14_000);
  expect(report).toContain("fail database: It does not answer.");
  expect(report).toContain("warn main rpc[0]: It cannot be used: no answer in time.");
  expect(report).toContain("warn main ws: It does not answer (timed out).");
  expect(report).toContain("Set it to 100,");
});
