import { networkInterfaces } from "node:os";
import { beforeAll, expect, test } from "vitest";
import { readSettings } from "../../src/pump/settings.ts";
import { createFolder } from "../support/folder.ts";
import {
  CURSOR,
  createRedis,
  createRig,
  createService,
  describeWithServers,
  KEY,
  runPump,
  type Service,
  STREAM,
} from "./fixture.ts";

const VALID = { TIDEMARK_URL: "http://127.0.0.1:1", REDIS_URL: "redis://127.0.0.1:1" };
const hasIpv6 = Object.values(networkInterfaces()).some((list) =>
  list?.some(({ address }) => address === "::1"),
);

test.each([
  ["TIDEMARK_URL", " "],
  ["TIDEMARK_URL", "hush.internal:8080"],
  ["TIDEMARK_URL", "http://user:hush@127.0.0.1"],
  ["TIDEMARK_API_KEY", "hush,hush"],
  ["TIDEMARK_API_KEY", "hush hush"],
  ["REDIS_URL", undefined],
  ["REDIS_URL", "http://:hush@127.0.0.1"],
  ["REDIS_URL", "redis://:hush%@127.0.0.1"],
  ["REDIS_URL", "redis://127.0.0.1/hush"],
  ["TIDEMARK_STREAM_MAX_LENGTH", "0"],
  ["TIDEMARK_STREAM_MAX_LENGTH", "1e6"],
])("%s=%s is refused by name, without its value", (name, value) => {
  const read = () => readSettings({ ...VALID, [name]: value });
  expect(read).toThrow(name);
  expect(read).not.toThrow("hush");
});

async function expectRefusal(pump: ReturnType<typeof runPump>, message: string) {
  expect(await pump.exited).toBe(1);
  expect(pump.output()).toContain(message);
  expect(pump.output()).not.toMatch(new RegExp(`hush|${KEY}|127\\.0\\.0\\.1|\\n +at `));
}

test("the command says what is missing", () => expectRefusal(runPump({}), "TIDEMARK_URL is not set"));

describeWithServers("the pump's settings", () => {
  let service: Service;
  beforeAll(async () => {
    service = await createService();
  });

  test("a refused key or path ends even a standby, and a refused cursor the leader", async () => {
    const { redis, env, startPump, complete } = await createRig(service);
    const leader = startPump();
    await complete();
    await expectRefusal(startPump({ TIDEMARK_API_KEY: "hush" }), "refused TIDEMARK_API_KEY");
    await expectRefusal(startPump({ TIDEMARK_API_KEY: "" }), "TIDEMARK_API_KEY is not set");
    await expectRefusal(startPump({ TIDEMARK_URL: `${env.TIDEMARK_URL}/v1/feed` }), "without /v1/feed");
    await redis.hset(CURSOR, "cursor", "damaged");
    await expectRefusal(leader, `Delete ${CURSOR}`);
  });

  test("a refused Redis login or database ends it, and .env.local is read", async () => {
    const { server, redis } = await createRedis(["--requirepass", "hush/1"], "hush/1");
    const env = { TIDEMARK_URL: service.tidemark.url, TIDEMARK_API_KEY: KEY };
    const urlWith = (password: string) => server.url.replace("//", `//default:${password}@`);
    await expectRefusal(runPump({ ...env, REDIS_URL: server.url }), "Redis refused the login");
    await expectRefusal(runPump({ ...env, REDIS_URL: urlWith("hush") }), "Redis refused the login");
    await expectRefusal(runPump({ ...env, REDIS_URL: `${urlWith("hush%2F1")}/99` }), "no such database");
    expect(await redis.dbsize()).toBe(0);

    runPump(env, createFolder({ ".env.local": `REDIS_URL=${urlWith("hush%2F1")}` }));
    await expect.poll(() => redis.xlen(STREAM)).toBe(60);
  });

  test.skipIf(!hasIpv6)("both servers can be reached over IPv6", async () => {
    const { env, startPump, complete } = await createRig(service, ["--bind", "127.0.0.1", "::1"]);
    startPump({
      TIDEMARK_URL: env.TIDEMARK_URL.replace("127.0.0.1", "[::1]"),
      REDIS_URL: env.REDIS_URL.replace("127.0.0.1", "[::1]"),
    });
    expect((await complete()).events).toHaveLength(60);
  });
});
