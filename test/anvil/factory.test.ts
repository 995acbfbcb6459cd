import { describe, expect, test } from "vitest";
import { deployMarket } from "../../demo/market.ts";
import { createFolder } from "../support/folder.ts";
import { createDatabase, describeWithPostgres } from "../support/postgres.ts";
import { startTidemark } from "../support/tidemark.ts";
import { declare, startChain } from "./support/chain.ts";
import { MARKET_ABIS, marketSources } from "./support/market.ts";

type Env = Record<string, string>;

/** Each start indexes this many blocks again one by one, so a small window keeps the restarts quick. */
const reorgWindow = 12;

/** A running Tidemark that has seen no pool yet. */
async function setUp(env: Env) {
  const chain = await startChain();
  const market = await deployMarket(chain);
  const folder = createFolder({
    ...MARKET_ABIS,
    "indexer.yaml": declare(chain, marketSources(market), { reorgWindow }),
  });
  let tidemark = await startTidemark(folder, env);
  await tidemark.ready();

  return {
    chain,
    market,
    stop: () => tidemark.stop(),
    async start() {
      tidemark = await startTidemark(folder, env);
      await tidemark.ready();
    },
    /** One field of each row, once the head is indexed. */
    async column(table: string, field: string) {
      await tidemark.indexed("anvil", await chain.head());
      return (await tidemark.rows(table)).map((row) => row[field]);
    },
  };
}

function suite(environment: () => Promise<Env>) {
  test("a child found live is followed after restarts, inside the reorg window and past it", async () => {
    const { chain, market, column, stop, start } = await setUp(await environment());
    const pool = await market.createPool("found live");
    await pool.send("swap", [1n]);
    expect(await column("pool_swap", "amount")).toEqual(["1"]);

    await stop();
    await pool.send("swap", [2n]);
    await start();
    await pool.send("swap", [3n]);
    await chain.mine(reorgWindow + 1);
    expect(await column("pool_swap", "amount")).toEqual(["1", "2", "3"]);

    await stop();
    // This one is backfilled, and the next is indexed live.
    await pool.send("swap", [4n]);
    await chain.mine(reorgWindow + 1);
    await start();
    await pool.send("swap", [5n]);
    expect(await column("pool_swap", "amount")).toEqual(["1", "2", "3", "4", "5"]);
    expect(await column("pool_opened", "name")).toEqual(["found live"]);
  });

  test("a reorg that removes a child's creation removes its rows, and undoes balances", async () => {
    const { chain, market, column } = await setUp(await environment());
    const kept = await market.createPool("kept");
    await kept.send("swap", [1n]);
    const balances = await column("erc20_balance", "amount");

    const fork = await chain.request("evm_snapshot");
    const orphan = await market.createPool("orphaned");
    await orphan.send("swap", [2n]);
    await market.token.send("transfer", [orphan.address, 9n]);
    expect(await column("pool_swap", "address")).toEqual([kept.address, orphan.address]);
    expect(await column("erc20_balance", "amount")).toContain("9");

    await chain.request("evm_revert", fork);
    await chain.mine(3);
    await kept.send("swap", [3n]);
    expect(await column("pool_swap", "amount")).toEqual(["1", "3"]);
    expect(await column("pool_opened", "name")).toEqual(["kept"]);
    expect(await column("factory_pool_created", "pool")).toEqual([kept.address]);
    expect(await column("erc20_balance", "amount")).toEqual(balances);

    // The factory's nonce went back too, so the next pool has the orphan's address.
    await (await market.createPool("reborn")).send("swap", [4n]);
    expect(await column("pool_opened", "name")).toEqual(["kept", "reborn"]);
    expect(await column("pool_swap", "address")).toEqual([kept.address, kept.address, orphan.address]);
  });
}

describe("factories on the embedded database", () => suite(async () => ({})));
describeWithPostgres("factories on Postgres", () =>
  suite(async () => ({ DATABASE_URL: (await createDatabase()).url })),
);
