import { zeroAddress } from "viem";
import { beforeAll, expect, test } from "vitest";
import { deployMarket, type Market } from "../../demo/market.ts";
import { createTraffic } from "../../demo/traffic.ts";
import { createFolder } from "../support/folder.ts";
import { createDatabase, describeWithPostgres } from "../support/postgres.ts";
import { startTidemark, type Tidemark } from "../support/tidemark.ts";
import { Awkward, emitAwkwardEvents } from "./support/awkward.ts";
import { declare, PAST_THE_WINDOW, startChain } from "./support/chain.ts";
import { MARKET_ABIS, marketSources } from "./support/market.ts";
import { startStockPonder } from "./support/stock.ts";

async function readTables(indexer: Tidemark) {
  const { tables } = await indexer.json("/v1/tables");
  const names: string[] = tables.map(({ name }: { name: string }) => name);
  return Object.fromEntries(await Promise.all(names.map(async (name) => [name, await indexer.rows(name)])));
}

/** A database each, so that no indexer reads another's cache. */
const ownDatabase = async () => ({ DATABASE_URL: (await createDatabase()).url });

describeWithPostgres("one history, indexed in every way", () => {
  let market: Market;
  let folder: string;
  let head: number;
  let live: Tidemark;
  let bulk: Record<string, Record<string, unknown>[]>;

  beforeAll(async () => {
    const chain = await startChain();
    market = await deployMarket(chain);
    const awkward = await chain.deploy(Awkward);
    folder = createFolder({
      ...MARKET_ABIS,
      "Awkward.json": Awkward.abi,
      "indexer.yaml": declare(chain, {
        ...marketSources(market),
        awkward: { abi: "./Awkward.json", address: awkward.address },
      }),
    });
    live = await startTidemark(folder, await ownDatabase());
    await live.ready();

    const transact = createTraffic(market, "parity");
    for (let step = 0; step < 60; step++) await transact();
    await emitAwkwardEvents(awkward);
    await chain.mine(PAST_THE_WINDOW);
    head = await chain.head();

    const backfilled = await startTidemark(folder, await ownDatabase());
    await backfilled.ready();
    bulk = await readTables(backfilled);
    await backfilled.stop();
  });

  test("the bulk backfill fills every table", () => {
    expect(Object.keys(bulk)).toHaveLength(19);
    expect(Object.keys(bulk).filter((name) => bulk[name]?.length === 0)).toEqual([]);
  });

  test("each child has its events, from the one in its constructor on", () => {
    const { factory_pool_created: created = [], pool_opened, pool_swap = [] } = bulk;
    expect(created).toMatchObject([{ logIndex: 1 }, { logIndex: 1 }, { logIndex: 1 }]);
    expect(pool_opened).toMatchObject(
      created.map(({ pool, txHash }, i) => ({ address: pool, txHash, logIndex: 0, name: `Pool ${i + 1}` })),
    );
    expect(new Set(pool_swap.map(({ address }) => address))).toEqual(
      new Set(created.map(({ pool }) => pool)),
    );
  });

  test("balances are those that the token reports", async () => {
    const expected = { [zeroAddress as string]: String(-(await market.token.read<bigint>("totalSupply"))) };
    for (const holder of market.accounts)
      expected[holder.toLowerCase()] = String(await market.token.read("balanceOf", [holder]));
    const balances = bulk.erc20_balance?.map(({ holder, amount }) => [holder, amount]) ?? [];
    expect(Object.fromEntries(balances)).toEqual(expected);
  });

  test("indexing live gives the same tables", async () => {
    await live.indexed("anvil", head);
    expect(await readTables(live)).toEqual(bulk);
    await live.stop();
  });

  test("the embedded database gives the same tables", async () => {
    const embedded = await startTidemark(folder);
    await embedded.ready();
    expect(await readTables(embedded)).toEqual(bulk);
  });

  test("stock Ponder gives the same tables, behind the same keys", async () => {
    const stock = await startStockPonder(folder, { ...(await ownDatabase()), API_KEYS: "parity-key" });
    await stock.ready();
    expect(await readTables(stock)).toEqual(bulk);
    expect((await fetch(`${stock.url}/v1/tables`)).status).toBe(401);
  });
});
