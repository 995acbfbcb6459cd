import { parseAbiItem } from "viem";
import { expect, test } from "vitest";
import { OTHER, traffic } from "../feed/fixture.ts";
import { cleanUp } from "../support/cleanup.ts";
import { atHeadOf, Consumer, itemsOf } from "../support/consumer.ts";
import { createFolder } from "../support/folder.ts";
import { addressOf, emit } from "../support/mock-chain.ts";
import { describeWithPostgres } from "../support/postgres.ts";
import { startTidemark } from "../support/tidemark.ts";
import { connect, createStage, readiness, token, untilLogged } from "./fixture.ts";
import { startLoad } from "./load.ts";

const VAULT = addressOf("vault");
const PAID = "event Paid(uint256 amount)";
const PAID_WITH_FEE = "event Paid(uint256 amount, uint256 fee)";
const vault = (event: string) => ({ abi: [event], address: VAULT });

const busy = (number: number) => [
  ...traffic(number),
  emit(VAULT, parseAbiItem(PAID), [1n]),
  emit(VAULT, parseAbiItem(PAID_WITH_FEE), [1n, 2n]),
];

// Postgres locks views in the order of their mention, so these two joins can each block a switch that the other allows.
const SQL_READS = {
  view: "SELECT count(*) FROM tidemark.erc20_transfer",
  join: `SELECT count(*) FROM tidemark.erc20_transfer t JOIN tidemark.erc20_balance b ON b.holder = t."to" AND b.token = t.address`,
  reversedJoin: `SELECT count(*) FROM tidemark.erc20_balance b JOIN tidemark.erc20_transfer t ON b.holder = t."to" AND b.token = t.address`,
  changedView: "SELECT count(amount) FROM tidemark.vault_paid",
};

describeWithPostgres("a swap", () => {
  test("that adds a source, then one that adds a column, go unnoticed by readers under load", async () => {
    const { main, database, deploy, viewed, column } = await createStage(0);
    main.mineMany(40, busy);
    const first = await deploy("first", { sources: { token, vault: vault(PAID) } });
    const replica = await startTidemark(createFolder(), { DATABASE_URL: database.url }, ["serve"]);
    await replica.ready();

    const consumer = new Consumer();
    const tokenConsumer = new Consumer("source=token");
    const follow = (reader: Consumer) => async () => {
      await reader.step(replica, "wait=1");
      return reader.events.filter(({ source }) => source === "token").length;
    };
    const readers: Record<string, () => Promise<number>> = {
      graphql: async () =>
        (await replica.graphql("{ erc20Transfers { totalCount } }")).data.erc20Transfers.totalCount,
      tokenFeed: follow(tokenConsumer),
    };
    for (const [name, text] of Object.entries(SQL_READS)) {
      const client = await connect(database.url);
      readers[name] = async () => Number((await client.query(text)).rows[0].count);
    }
    const miner = setInterval(() => main.mineMany(1, busy), 100);
    cleanUp(() => clearInterval(miner));
    const load = startLoad(readers);
    const wholeFeed = startLoad({ feed: follow(consumer) });
    await load.advanced();

    const other = { ...token, address: OTHER };
    await deploy("second", { sources: { token, other, vault: vault(PAID) } });
    expect(await viewed()).toEqual(["second"]);
    await untilLogged(replica, "Serving schema second");
    await first.stop();
    await load.advanced();
    await expect.poll(() => consumer.events.some(({ source }) => source === "other")).toBe(true);
    expect(await wholeFeed.stop()).toEqual([]);
    expect(consumer.undos).toEqual([]);

    await deploy("third", { sources: { token, other, vault: vault(PAID_WITH_FEE) } });
    expect(await viewed()).toEqual(["third"]);
    await untilLogged(replica, "Serving schema third");
    await load.advanced();
    clearInterval(miner);
    expect(await load.stop()).toEqual([]);
    expect(await column("SELECT DISTINCT fee FROM tidemark.vault_paid")).toEqual(["2"]);

    await atHeadOf(replica, { main });
    await tokenConsumer.drain(replica);
    const tokenLogs = main.logs().filter(({ address }) => address === token.address);
    expect(tokenConsumer.events).toEqual(itemsOf(main, tokenLogs));
    expect(tokenConsumer.undos).toEqual([]);

    // The vault's event is another one now, so only a consumer of that source is told to undo.
    await consumer.drain(replica);
    expect(consumer.undos).toHaveLength(1);
    expect(consumer.events).toHaveLength(main.head * 4);
  });

  test("waits for the backfill, and for an origin that lags behind the active deployment", async () => {
    const { deploy, launch, viewed, expectExactRows } = await createStage();
    await deploy("old");
    const next = await launch("next", {
      sources: { token, vault: vault(PAID) },
      behaviour: {
        lag: 5,
        respond: (calls) =>
          calls.some(({ method }) => method === "eth_getLogs")
            ? new Response("", { status: 503 })
            : undefined,
      },
    });
    await next.until("asked for logs", async () =>
      next.origin.calls.some(({ method }) => method === "eth_getLogs"),
    );
    expect([await readiness(next), await viewed()]).toEqual([503, ["old"]]);

    next.origin.behaviour.respond = undefined;
    await untilLogged(next, "is behind the active deployment's block 60");
    expect([await readiness(next), await viewed()]).toEqual([503, ["old"]]);

    next.origin.behaviour.lag = 0;
    await next.ready();
    expect(await viewed()).toEqual(["next"]);
    await expectExactRows(next);
  });

  test("is held back by a user's view on a column that goes, until that view is dropped", async () => {
    const { main, database, deploy, launch, viewed, column } = await createStage(0);
    main.mineMany(20, busy);
    await deploy("old", { sources: { token, vault: vault(PAID) } });
    await database.query(`CREATE VIEW takings AS SELECT sum(amount) FROM tidemark.vault_paid;
      CREATE VIEW traffic AS SELECT count(*) FROM tidemark.erc20_transfer`);

    const next = await launch("next", { sources: { token, vault: vault("event Paid(uint256 price)") } });
    await untilLogged(next, "view takings depends on");
    expect(await next.json("/v1/health")).toMatchObject({
      status: "degraded",
      problem: expect.stringContaining("view takings"),
    });
    expect([await readiness(next), await viewed()]).toEqual([503, ["old"]]);
    main.mineMany(1, busy);
    await expect.poll(() => column("TABLE takings")).toEqual(["21"]);

    await database.query("DROP VIEW takings");
    await next.ready();
    expect(await viewed()).toEqual(["next"]);
    expect(await column("TABLE traffic")).toEqual(["42"]);
    expect(await next.json("/v1/health")).toMatchObject({ problem: null, deployment: { holds_views: true } });
  });

  test("between two deployments that start together on an empty database leaves both right", async () => {
    const { main, deploy, viewed, column, expectExactRows } = await createStage(600);
    const both = await Promise.all([deploy("left"), deploy("right")]);
    main.mineMany(3, traffic);
    for (const tidemark of both) await expectExactRows(tidemark);
    expect(await viewed()).toEqual(
      await column("SELECT schema FROM tidemark_control.deployment ORDER BY rank DESC LIMIT 1"),
    );
    // A third is built from the cache that the two filled.
    await expectExactRows(await deploy("third"));
  });
});
