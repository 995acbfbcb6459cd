import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { readEnvironment, readVariables } from "../../src/declaration/environment.ts";
import { createFolder } from "../support/folder.ts";

test("without keys it listens on loopback, and with keys everywhere", () => {
  expect(readEnvironment({ API_KEYS: " , ", DATABASE_URL: "" })).toMatchObject({
    host: "127.0.0.1",
    apiKeys: [],
    databaseUrl: undefined,
  });
  expect(readEnvironment({ API_KEYS: "a, b," })).toMatchObject({ host: "::", apiKeys: ["a", "b"] });
  expect(readEnvironment({ HOST: "::1" }).host).toBe("::1");
});

test.each([
  [{ HOST: "0.0.0.0" }, /HOST=0.0.0.0.*API_KEYS/],
  [{ HOST: "::" }, /API_KEYS/],
  [{ HOST: "127.0.0.1.example.com" }, /API_KEYS/],
  [{ RAILWAY_DEPLOYMENT_ID: "r-1" }, /DATABASE_URL is not set. On Railway/],
  [{ PORT: "80a" }, /PORT=80a/],
  [{ API_KEYS: "one two" }, /Separate keys with commas/],
  [{ DATABASE_URL: "mysql://user:pass@host" }, /^DATABASE_URL must start with postgres/],
])("%j is refused", (variables, message) => {
  expect(() => readEnvironment(variables)).toThrow(message);
});

test("the schema is DATABASE_SCHEMA, or else Railway's deployment id", () => {
  const onRailway = { RAILWAY_DEPLOYMENT_ID: "r-1", DATABASE_URL: "postgres://db" };
  expect(readEnvironment(onRailway).schema).toBe("r-1");
  expect(readEnvironment({ ...onRailway, DATABASE_SCHEMA: "own" }).schema).toBe("own");
});

test(".env.local is read, with a BOM and CRLF too, and the real environment wins", () => {
  vi.stubEnv("TIDEMARK_TEST_B", "real");
  const folder = createFolder({ ".env.local": '\uFEFFTIDEMARK_TEST_A="file"\r\nTIDEMARK_TEST_B=file\r\n' });
  expect(readVariables(join(folder, "indexer.yaml"))).toMatchObject({
    TIDEMARK_TEST_A: "file",
    TIDEMARK_TEST_B: "real",
  });
});
