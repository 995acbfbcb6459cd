import { beforeAll, expect, test } from "vitest";
import { artifacts } from "../../demo/artifacts.ts";
import type { LocalChain } from "../../demo/chain.ts";
import { resolveAutoStarts } from "../../src/start-blocks/index.ts";
import { declare, startChain } from "../anvil/support/chain.ts";
import { check, load } from "./support.ts";

let chain: LocalChain;
let first: string;
let second: string;
let factory: string;

// The first token is deployed in block 11 and mints in 17, the second is in 18 and the factory in 19.
async function deploy(chain: LocalChain) {
  await chain.mine(10);
  const token = await chain.deploy(artifacts.Token);
  await chain.mine(5);
  await token.send("mint", [chain.accounts[0], 1n]);
  return [token, await chain.deploy(artifacts.Token), await chain.deploy(artifacts.Factory)].map(
    ({ address }) => address,
  );
}

beforeAll(async () => {
  chain = await startChain();
  [first, second, factory] = await deploy(chain);
  await chain.mine(20);
});

const tokens = (startBlock: number | string, on = chain) =>
  load(declare(on, { token: { module: "erc20", address: [second, first], startBlock } }));

const pools = (startBlock: number | string, keys: object = {}) =>
  load(
    declare(chain, {
      pool: {
        abi: "Sync(int256 reserve)",
        startBlock,
        factory: {
          address: factory,
          event: "PoolCreated(address indexed, address pool)",
          parameter: "pool",
          ...keys,
        },
      },
    }),
  );

test.each([1, 10, 11])("block %i is proved", async (startBlock) => {
  expect(await check(tokens(startBlock))).toEqual({ token: "proved" });
});

test("one block late is refused with the file, line, key and fix", async () => {
  await expect(check(tokens(12))).rejects.toThrow(
    `indexer.yaml:14: sources.token.startBlock: ${first} was deployed in block 11, so starting at 12 would leave ` +
      'the tables incomplete. Set it to 11, or add "partial: true" to the source.',
  );
});

test("a factory is held to its own start block", async () => {
  expect(await check(pools(30, { startBlock: 19 }))).toEqual({ pool: "proved" });
  await expect(check(pools(30, { startBlock: 20 }))).rejects.toThrow(
    /pool\.factory\.startBlock: .* Set it to 19,/,
  );
  await expect(check(pools(30))).rejects.toThrow(/pool\.startBlock: .* Set it to 19,/);
});

test("auto is the earliest deployment, and reaches a factory's emitter", async () => {
  expect((await resolveAutoStarts(tokens("auto"))).sources[0].startBlock).toBe(11);
  const { sources, tables } = await resolveAutoStarts(pools("auto"));
  expect(sources[0]).toMatchObject({
    startBlock: 19,
    subscriptions: [{ emitter: { factory: { startBlock: 19 } } }],
  });
  expect(tables[0]).toBe(sources[0].tables[0]);
});

test("once anvil has pruned the deployment, logs decide and auto fails", async () => {
  const pruned = await startChain();
  await deploy(pruned);
  await pruned.mine(300);
  expect(await check(tokens(11, pruned))).toEqual({ token: "proved" });
  await expect(check(tokens(300, pruned))).rejects.toThrow("has a log in block 17,");
  await expect(resolveAutoStarts(tokens("auto", pruned))).rejects.toThrow("auto cannot prove");
});
