import { expect, test } from "vitest";
import { Consumer, itemsOf } from "../support/consumer.ts";
import { TOKEN } from "../support/mock-chain.ts";
import { describeWithPostgres } from "../support/postgres.ts";
import { createWorld, OTHER, traffic } from "./fixture.ts";

describeWithPostgres("a cursor across deployments", () => {
  test("a new source arrives as a catch-up, even while requests alternate with the old deployment", async () => {
    const { main, deploy, logsOf } = await createWorld();
    const old = await deploy();
    const consumer = new Consumer();
    await consumer.drain(old);
    const fresh = await deploy({ sources: { token: {}, other: { address: OTHER } } });

    for (let round = 0; round < 6; round++) {
      main.mineMany(2, traffic);
      for (const deployment of [fresh, old]) await consumer.step(deployment, "limit=11");
    }
    await fresh.indexed("main", main.head);
    await consumer.drain(fresh);
    expect(consumer.undos).toEqual([]);
    expect(consumer.events.filter(({ source }) => source === "token")).toEqual(itemsOf(main, logsOf(TOKEN)));
    expect(consumer.events.filter(({ source }) => source === "other")).toEqual(itemsOf(main, logsOf(OTHER)));
  });

  test("a deployment that is behind waits, and sends no undo", async () => {
    const { main, deploy, logsOf } = await createWorld();
    const consumer = new Consumer();
    await consumer.drain(await deploy());
    const behind = await deploy({ lag: 5 });
    expect(await consumer.step(behind)).toMatchObject({ items: [], caughtUp: false });

    const waiting = consumer.step(behind, "wait=60");
    main.mineMany(6, traffic);
    expect((await waiting).items).toEqual(itemsOf(main, logsOf(TOKEN, 101, 101)));
  });

  test.each<[string, object, object, number | undefined]>([
    ["an earlier start block", { startBlock: 50 }, { startBlock: 20 }, 19],
    ["a later start block", { startBlock: 20 }, { startBlock: 50 }, 19],
    ["another address", { startBlock: 20 }, { startBlock: 20, address: [TOKEN, OTHER] }, 19],
    ["an earlier end block", {}, { endBlock: 60 }, 60],
    ["a later end block", { endBlock: 60 }, {}, undefined],
  ])("%s leaves the consumer equal to a new one", async (_, before, after, afterBlock) => {
    const { deploy } = await createWorld();
    // A second source shows that an undo is for the whole chain.
    const bystander = {
      module: "abi",
      abi: "Transfer(address indexed, address indexed, uint256)",
      address: OTHER,
    };
    const [consumer, newcomer] = [new Consumer(), new Consumer()];
    await consumer.drain(await deploy({ sources: { token: before, bystander } }));
    const changed = await deploy({ sources: { token: after, bystander } });
    await consumer.drain(changed, "limit=30");
    await newcomer.drain(changed);

    expect(consumer.undos).toEqual(
      afterBlock === undefined ? [] : [{ type: "undo", chainId: 999, afterBlock }],
    );
    const inOrder = ({ events }: Consumer) =>
      events.toSorted((a, b) => (a.source + a.id < b.source + b.id ? -1 : 1));
    expect(inOrder(consumer)).toEqual(inOrder(newcomer));
  });

  test("a cursor from another history is undone to the start", async () => {
    const [first, second] = [await createWorld(), await createWorld(0)];
    const consumer = new Consumer();
    await consumer.drain(await first.deploy());
    second.main.mine();
    second.main.rewindTo(0);
    second.main.mineMany(120, traffic);
    await consumer.drain(await second.deploy());
    expect(consumer.events).toEqual(itemsOf(second.main, second.logsOf(TOKEN)));
  });
});
