import { beforeAll, expect, test } from "vitest";
import { erc20Abi } from "../../abis/erc20.ts";
import { parseSignatures } from "../../src/abi/signature.ts";
import { atHeadOf, Consumer, itemsOf } from "../support/consumer.ts";
import { tokenProject } from "../support/erc20.ts";
import { addressOf, emit, MockChain, TOKEN, transfer } from "../support/mock-chain.ts";
import { serveChain } from "../support/mock-rpc.ts";
import { describeWithPostgres } from "../support/postgres.ts";
import { startTidemark } from "../support/tidemark.ts";
import { createWorld, OTHER, traffic } from "./fixture.ts";

describeWithPostgres("pages of the feed", () => {
  const side = new MockChain(7).mineMany(5, () => [transfer(1, 2, 3n)]);
  let world: Awaited<ReturnType<typeof createWorld>>;
  let tidemark: Awaited<ReturnType<typeof world.deploy>>;

  beforeAll(async () => {
    world = await createWorld();
    world.main.mine([emit(TOKEN, erc20Abi[1], [addressOf(1), addressOf(2), 2n ** 256n - 1n])]);
    const sources = { token: {}, other: { address: OTHER }, side: { chain: "side" } };
    tidemark = await world.deploy({ chains: { main: world.main, side }, sources });
  });

  const refusalOf = async (query: string) => {
    const response = await tidemark.request(`/v1/feed?${query}`);
    expect(response.status).toBe(400);
    return (await response.json()).error.message;
  };

  test.each([1, 2, 7, 1000])("of %i items give every event once, in chain order", async (limit) => {
    const consumer = new Consumer("kind=erc20.transfer");
    await consumer.drain(tidemark, `limit=${limit}`);
    for (const chain of [world.main, side]) expect(consumer.eventsOf(chain)).toEqual(itemsOf(chain));
  });

  test("end at a block's end unless the block is larger than the page", async () => {
    const blocksOf = async (limit: number) =>
      (await new Consumer("chain=main").step(tidemark, `limit=${limit}`)).items.map(
        (item) => item.blockNumber,
      );
    expect([await blocksOf(8), await blocksOf(2)]).toEqual([
      [1, 1, 1, 2, 2, 2],
      [1, 1],
    ]);
  });

  test("a chain with a backlog does not hold up another, even one item at a time", async () => {
    const consumer = new Consumer();
    for (let i = 0; i < 10; i++) await consumer.step(tidemark, "limit=1");
    expect(consumer.eventsOf(side)).toHaveLength(5);
    expect(
      (await new Consumer().step(tidemark, "limit=20")).items.filter(({ chainId }) => chainId === 7),
    ).toHaveLength(5);
  });

  test("filters select by chain, source and kind", async () => {
    const eventsOf = (filters: string) => new Consumer(filters).drain(tidemark);
    expect(await eventsOf("chain=side")).toEqual(itemsOf(side));
    expect(await eventsOf("chain=7")).toEqual(itemsOf(side));
    expect(await eventsOf("chain=main&source=other,side")).toEqual(itemsOf(world.main, world.logsOf(OTHER)));
    expect(await eventsOf("kind=erc20.approval")).toMatchObject([
      { data: { value: String(2n ** 256n - 1n) } },
    ]);
  });

  test("cursor=now skips history, and a long poll returns with the next event", async () => {
    const consumer = new Consumer("source=other");
    consumer.cursor = "now";
    expect(await consumer.step(tidemark)).toMatchObject({ items: [], caughtUp: true });
    const startedAt = Date.now();
    expect((await consumer.step(tidemark, "wait=0.3")).items).toEqual([]);
    expect(Date.now() - startedAt).toBeGreaterThanOrEqual(290);

    const waiting = consumer.step(tidemark, "wait=60");
    await tidemark.indexed("main", world.main.mine([transfer(1, 2, 3n)]));
    const block = world.main.mine(traffic(0));
    expect((await waiting).items).toEqual(itemsOf(world.main, world.logsOf(OTHER, block)));
  });

  test("a cursor that is damaged, newer, or for other filters is refused with its cause", async () => {
    const { cursor } = await new Consumer("source=token,other").step(tidemark, "limit=1");
    const damaged = `${cursor.slice(0, 40)}${cursor[40] === "A" ? "B" : "A"}${cursor.slice(41)}`;
    for (const bad of ["abc", cursor.slice(0, -9), damaged])
      expect(await refusalOf(`source=token,other&cursor=${bad}`)).toContain("malformed");
    expect(await refusalOf(`source=token,other&cursor=2${cursor.slice(1)}`)).toContain("format version 2");
    for (const filters of ["", "source=token", "source=token,other&chain=main"])
      expect(await refusalOf(`${filters}&cursor=${cursor}`)).toContain("other filters");
    expect((await tidemark.request(`/v1/feed?source=other&source=token&cursor=${cursor}`)).status).toBe(200);
  });

  test.each([
    ["limit=5001", "from 1 to 5000"],
    ["wait=61", "seconds from 0 to 60"],
    ["source=tokn", 'Did you mean "token"?'],
    ["kind=transfer", "erc20.transfer"],
    ["chain=1", 'no chain "1"'],
    ["sources=token", 'Did you mean "source"?'],
    ["snapshot=erc20_transfer", "no state table"],
    ["snapshot=erc20_balance&kind=erc20.approval", "needs every event"],
  ])("%s is refused", async (query, cause) => {
    expect(await refusalOf(query)).toContain(cause);
  });

  test("a reorg undoes its own chain alone, also for a consumer that slept through it", async () => {
    world.main.mineMany(3, traffic);
    side.mineMany(2, traffic);
    await atHeadOf(tidemark, { main: world.main, side });
    const consumer = new Consumer("kind=erc20.transfer");
    await consumer.drain(tidemark);
    const fork = world.main.head - 2;
    world.main.rewindTo(fork);
    world.main.mineMany(50, (number) => traffic(number + 1));
    await atHeadOf(tidemark, { main: world.main, side });

    const [first] = await consumer.drain(tidemark);
    expect(consumer.undos).toEqual([first]);
    expect(first).toEqual({ type: "undo", chainId: 999, afterBlock: fork + 2 - 10 });
    expect(consumer.eventsOf(world.main)).toEqual(itemsOf(world.main));
  });
});

test("events with no arguments, and with more than a SQL function takes, are whole", async () => {
  const abi = ["Bare()", `Wide(${Array(120).fill("uint8")})`];
  const [bare, wide] = parseSignatures(abi);
  const values = Array.from({ length: 120 }, (_, i) => i);
  const chain = new MockChain();
  chain.mine([emit(TOKEN, bare, []), emit(TOKEN, wide, values)]);
  const tidemark = await startTidemark(
    tokenProject({ rpc: (await serveChain(chain)).url }, { module: "abi", abi }),
  );
  await tidemark.ready();
  expect((await new Consumer().drain(tidemark)).map(({ data }) => Object.values(data))).toEqual([[], values]);
});

test("an item's data equals the table's row for every type, on the embedded database", async () => {
  const signature = "Note(string text, (int8 a, uint256[] b) pair, bool flag, int24 tick, bytes raw)";
  const text = 'a"\\\n\0</script>\u2028';
  const chain = new MockChain();
  chain.mine([
    emit(TOKEN, parseSignatures([signature])[0], [text, { a: -1, b: [2n ** 200n] }, false, -5, "0x00ff"]),
  ]);
  const folder = tokenProject({ rpc: (await serveChain(chain)).url }, { module: "abi", abi: signature });
  const tidemark = await startTidemark(folder);
  await tidemark.ready();

  const [{ type, kind, data, ...common }] = await new Consumer().drain(tidemark);
  expect({ type, kind, data }).toEqual({
    type: "event",
    kind: "token.note",
    data: {
      text: text.replace("\0", "\uFFFD00"),
      pair: { a: -1, b: [String(2n ** 200n)] },
      flag: false,
      tick: -5,
      raw: "0x00ff",
    },
  });
  expect(await tidemark.rows("token_note")).toEqual([{ ...common, ...data }]);
});
