import { expect, test, vi } from "vitest";
import { openStream, type Stream, type Term } from "../../src/pump/stream.ts";
import { CURSOR, createRedis, describeWithRedis, LEASE, STREAM } from "./fixture.ts";

const begin = async (stream: Stream) => (await stream.begin()) as Term;

async function setUp() {
  const { redis, entries } = await createRedis();
  const stream = openStream(redis, 100);
  const term = await begin(stream);
  await term.append(["a", "b"], "1");
  const items = async () => (await entries()).map(([, [, item]]) => item);
  return { redis, stream, term, entries, items };
}

describeWithRedis("the stream's scripts", () => {
  test("refuse a write without the lease, even at the right cursor", async () => {
    const { redis, term, items } = await setUp();
    const rival = openStream(redis, 100);
    expect(await rival.begin()).toBeUndefined();
    await redis.del(LEASE);
    expect(await rival.begin()).toMatchObject({ start: "continued", cursor: "1" });
    expect(await term.append(["c"], "2")).toBe(false);
    expect(await items()).toEqual(["a", "b"]);
  });

  test("apply a write that is sent twice once", async () => {
    const { redis, stream, term, items } = await setUp();
    const send = vi.spyOn(redis, "sendCommand");
    await term.append(["c"], "2");
    const [{ name, args }] = send.mock.calls[0];
    expect(name).toBe("evalsha");
    expect(await redis.call(name, ...args)).toBeNull();
    expect(await items()).toEqual(["a", "b", "c"]);
    expect(await stream.begin()).toMatchObject({ start: "continued", cursor: "2" });
  });

  test("end the term when Redis is rolled back under it, lease and all", async () => {
    const { redis, stream, term, entries } = await setUp();
    const keys = [STREAM, CURSOR];
    const dumps = await Promise.all(keys.map((key) => redis.dumpBuffer(key)));
    await term.append(["c"], "2");
    const [lostId] = (await entries())[2];
    for (const [index, key] of keys.entries()) await redis.restore(key, 0, dumps[index], "REPLACE");

    expect(await term.renew()).toBe(false);
    const next = await begin(stream);
    expect(next).toMatchObject({ start: "continued", cursor: "1" });
    await next.append(["d"], "3");
    expect(await redis.xrange(STREAM, `(${lostId}`, "+")).toEqual([
      [expect.stringMatching(/-3$/), ["item", "d"]],
    ]);
  });

  test("rebuild after a write that failed half-way", async () => {
    const { redis, stream, term, items } = await setUp();
    await redis.acl("SETUSER", "default", "-hset");
    await expect(term.append(["c"], "2")).rejects.toThrow();
    expect(await items()).toEqual(["a", "b", "c"]);
    await redis.acl("SETUSER", "default", "+hset");
    expect(await stream.begin()).toMatchObject({ start: "rebuilt", cursor: undefined });
    expect(await items()).toEqual([]);
  });

  test("trim a full Redis to a lower maximum", async () => {
    const { redis, stream, items } = await setUp();
    await stream.release();
    await redis.config("SET", "maxmemory", "1");
    expect(await openStream(redis, 1).begin()).toMatchObject({ start: "continued", cursor: "1" });
    expect(await items()).toEqual(["b"]);
  });
});
