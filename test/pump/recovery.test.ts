import { beforeAll, expect, test } from "vitest";
import { transfer } from "../support/mock-chain.ts";
import {
  CURSOR,
  createRig,
  createService,
  describeWithServers,
  KEY,
  type Service,
  STREAM,
} from "./fixture.ts";

describeWithServers("the pump", () => {
  let service: Service;
  beforeAll(async () => {
    service = await createService();
  });

  test("rebuilds after each kind of loss while the feed is idle, and a blocked reader notices", async () => {
    const { server, redis, startPump, startReader, complete, mine } = await createRig(service);
    const pump = startPump();
    const reader = startReader();
    await reader.holds();

    const losses = [
      () => redis.del(STREAM),
      () => redis.del(CURSOR),
      () => redis.flushall(),
      () => redis.multi().del(STREAM).xgroup("CREATE", STREAM, "group", "$", "MKSTREAM").exec(),
      async () => {
        await server.kill();
        await pump.says("Waiting for Redis (ECONNREFUSED)");
        await server.restart();
      },
    ];
    for (const [index, lose] of losses.entries()) {
      await lose();
      await expect.poll(reader.restarts).toBe(index + 1);
      await complete();
      await reader.holds();
    }
    mine();
    await complete();
    expect(pump.output()).not.toContain("127.0.0.1");
  });

  test("passes an undo on, and continues an older snapshot without reusing an id", async () => {
    const { server, redis, startPump, startReader, complete, mine, entries } = await createRig(service);
    const { main } = service;
    const first = startPump();
    const reader = startReader();
    await complete();
    await redis.save();
    const saved = await entries();

    const fork = main.head;
    mine(2);
    await complete();
    main.rewindTo(fork);
    main.mineMany(3, (number) => [transfer("fork", number, 7n)]);
    expect((await complete()).undos).toMatchObject([{ type: "undo", chainId: main.id }]);
    await reader.holds();
    expect(reader.restarts()).toBe(0);
    const lostIds = (await entries()).slice(saved.length).map(([id]) => id);

    // The hard case: no pump remembers what was lost, and the new history is not the old one.
    await first.stop();
    await server.restart();
    mine(10);
    startPump();
    expect((await complete()).undos).toEqual([]);
    const after = await entries();
    expect(after.slice(0, saved.length)).toEqual(saved);
    expect(after.filter(([id]) => lostIds.includes(id))).toEqual([]);
    await reader.holds();
    expect(reader.restarts()).toBe(1);
  });

  test("keeps the newest entries, and does not take trimming for loss", async () => {
    const { redis, startPump, startReader, mine, entries, expected } = await createRig(service);
    const items = async () => (await entries()).map(([, [, item]]) => JSON.parse(item));
    const pump = startPump({ TIDEMARK_STREAM_MAX_LENGTH: "20" });
    await expect.poll(items).toMatchObject(expected().slice(-20));
    const reader = startReader();
    await reader.holds(20);
    expect(reader.output()).toContain("the beginning was trimmed");

    await redis.xtrim(STREAM, "MAXLEN", 0);
    mine(2);
    await expect.poll(items).toMatchObject(expected().slice(-4));
    expect((await entries()).at(-1)?.[0]).toMatch(new RegExp(`-${expected().length}$`));
    await reader.holds(4);
    expect(reader.restarts()).toBe(1);
    expect(pump.output()).not.toContain("warn");
  });

  test("waits while a key has the wrong type, and while Redis is full", async () => {
    const { redis, startPump, complete, mine, entries } = await createRig(service);
    await redis.set(STREAM, "somebody else's");
    const pump = startPump();
    await pump.says(`the key ${STREAM} holds another type`);
    expect(await redis.getdel(STREAM)).toBe("somebody else's");
    await complete();

    const before = await entries();
    await redis.config("SET", "maxmemory", "1");
    mine();
    await pump.says("Waiting for Redis (OOM");
    expect(await entries()).toEqual(before);
    await redis.config("SET", "maxmemory", "0");
    await complete();
    expect((await entries()).slice(0, before.length)).toEqual(before);
  });

  // Last, because it replaces the service.
  test("waits while Tidemark is down, and continues on the next deployment", async () => {
    const { startPump, complete, mine } = await createRig(service);
    const pump = startPump();
    await complete();
    await service.tidemark.stop("SIGKILL");
    await pump.says("Waiting for Tidemark (ECONNREFUSED)");
    mine();
    await service.deploy({ env: { API_KEYS: KEY, PORT: new URL(service.tidemark.url).port } });
    await complete();
    expect(pump.output()).not.toMatch(/Rebuilding|127\.0\.0\.1/);
  });
});
