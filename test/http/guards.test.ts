import { once } from "node:events";
import { get } from "node:http";
import pg from "pg";
import { expect, test } from "vitest";
import { cleanUp } from "../support/cleanup.ts";
import { tokenProject } from "../support/erc20.ts";
import { serveChain } from "../support/mock-rpc.ts";
import { createDatabase, describeWithPostgres } from "../support/postgres.ts";
import { startTidemark } from "../support/tidemark.ts";
import { chain, useApi } from "./fixture.ts";

const APP = "https://app.example.com";

describeWithPostgres("with keys", () => {
  let databaseUrl = "";
  const api = useApi(async () => (databaseUrl = (await createDatabase()).url), {
    cors: APP,
    statementTimeoutMs: 700,
  });
  const statusOf = async (path: string, authorization = "") =>
    (await fetch(api.url + path, { headers: { authorization } })).status;

  test.each(["/health", "/ready", "/status", "/", "/explorer"])("%s is open", async (path) => {
    expect(await statusOf(path)).toBe(200);
  });

  test.each([
    "/metrics",
    "/v1/health",
    "/v1/feed",
    "/v1/tables",
    "/v1/tables/erc20_transfer",
    "/openapi.json",
    "/graphql",
    "/nope",
  ])("%s needs a key", async (path) => {
    for (const wrong of [
      "",
      "Bearer",
      "Bearer first-ke",
      "Bearer first-key,second-key",
      "first-key",
      "Basic first-key",
    ]) {
      expect(await statusOf(`${path}?key=first-key`, wrong)).toBe(401);
    }
    expect(await statusOf(path, "bearer second-key")).toBe({ "/graphql": 405, "/nope": 404 }[path] ?? 200);
  });

  test("health, status and metrics give the chain's position", async () => {
    const position = { chain_head_block: 100, indexed_block: 100, lag_blocks: 0, stale: false };
    expect(await api.json("/v1/health")).toMatchObject({
      status: "ok",
      version: expect.any(String),
      ...position,
      chains: { main: position },
    });
    expect(await api.json("/status")).toMatchObject({
      main: { id: 999, block: { number: 100, timestamp: 1_500_000_200 } },
    });
    expect(await (await api.request("/metrics")).text()).toContain('tidemark_events_total{chain="main"} 300');
  });

  test("the route takes every parameter that /openapi.json lists, and gives the fields that it lists", async () => {
    const { paths, components } = await api.json("/openapi.json");
    const [row] = (await api.json("/v1/tables/erc20_balance")).items;
    expect(Object.keys(row)).toEqual(components.schemas.erc20Balance.required);
    const { parameters } = paths["/v1/tables/erc20_balance"].get;
    expect(parameters.length).toBeGreaterThan(20);
    for (const { name, schema } of parameters) {
      const value = row[name.split("_")[0]] ?? schema.default ?? schema.enum?.[0] ?? "";
      expect((await api.request(`/v1/tables/erc20_balance?${name}=${value}`)).status, name).toBe(200);
    }
  });

  test("only the declared web origin is allowed", async () => {
    const allowed = async (origin: string) =>
      (await fetch(`${api.url}/graphql`, { method: "OPTIONS", headers: { origin } })).headers.get(
        "access-control-allow-origin",
      );
    expect([await allowed(APP), await allowed("https://other.example")]).toEqual([APP, null]);
  });

  test.each([
    ["erc20_transfers", 404, 'Did you mean "erc20_transfer"?'],
    ["_position", 404, "no table"],
    ["erc20_transfer?limit=1001", 400, "from 1 to 1000"],
    ["erc20_transfer?limit=ten", 400, "from 1 to 1000"],
    ["erc20_transfer?block_number=1", 400, 'Did you mean "blockNumber"?'],
    ["erc20_transfer?__proto__=1", 400, "no filter"],
    ["erc20_transfer?value=1.5", 400, "value takes a whole number"],
    ["erc20_transfer?from=vitalik", 400, "from takes 0x"],
    ["erc20_transfer?source=%00", 400, "without NUL"],
    ["erc20_transfer?value=1&value=2", 400, "value is given twice"],
    ["erc20_transfer?orderBy=colour", 400, "cannot be ordered"],
    ["erc20_transfer?orderDirection=up", 400, "asc or desc"],
    ["erc20_transfer?cursor=abc", 400, "malformed"],
    [`erc20_transfer?value_in=${"1,".repeat(1000)}1`, 400, "at most 1000 values"],
  ])("REST refuses request %# with its cause", async (path, status, cause) => {
    const response = await api.request(`/v1/tables/${path}`);
    expect([response.status, (await response.json()).error.message]).toEqual([
      status,
      expect.stringContaining(cause),
    ]);
  });

  test("a cursor is refused under another order", async () => {
    const { cursor } = await api.json("/v1/tables/erc20_transfer");
    const { error } = await api.json(`/v1/tables/erc20_transfer?orderDirection=desc&cursor=${cursor}`);
    expect(error.message).toContain("another table or order");
  });

  const times = (count: number, make: (i: number) => string) =>
    Array.from({ length: count }, (_, i) => make(i)).join(" ");
  test.each([
    ["page size", "{ erc20Transfers(limit: 1001) { items { id } } }", "from 1 to 1000"],
    ["fan-out", `{ ${times(21, (i) => `a${i}: erc20Transfers { totalCount }`)} }`, "20 top-level fields"],
    [
      "fan-out in a fragment",
      `{ ...F } fragment F on Query { ${times(21, (i) => `a${i}: erc20Transfers { totalCount }`)} }`,
      "20 top-level",
    ],
    ["fields", `{ erc20Transfers { items { ${times(600, (i) => `a${i}: id`)} } } }`, "500 fields"],
    ["a cycle of fragments", "{ ...F } fragment F on Query { ...F }", "500 fields"],
    ["depth", `{ __type(name: "Query") { ${"ofType { ".repeat(20)} name ${"}".repeat(22)}`, "depth limit"],
    ["nested introspection", "{ __schema { types { fields { type { fields { name } } } } } }", "depth limit"],
    [
      "filter depth",
      `{ erc20Transfers(where: ${"{ AND: [".repeat(120)}{}${"]}".repeat(120)}) { totalCount } }`,
      "100 conditions",
    ],
    [
      "tokens",
      `{ erc20Transfers(where: { value_in: [${"1 ".repeat(11_000)}] }) { totalCount } }`,
      "10000 tokens",
    ],
    ["a null filter", "{ erc20Transfers(where: { from: null }) { totalCount } }", "from takes"],
    ["a mutation", "mutation { erc20Transfers { totalCount } }", "mutation"],
  ])("GraphQL refuses %s", async (_, query, cause) => {
    expect((await api.graphql(query)).errors[0].message).toContain(cause);
  });

  test("GraphQL refuses a large or broken body, and deeply nested variables", async () => {
    const post = async (body: string) => (await api.request("/graphql", { method: "POST", body })).status;
    const query = "query ($w: erc20TransferFilter) { erc20Transfers(where: $w) { totalCount } }";
    const nested = `{"query":"${query}","variables":{"w":${'{"OR":['.repeat(9000)}{}${"]}".repeat(9000)}}}`;
    expect([await post(" ".repeat(100_001)), await post("{"), await post("[]"), await post(nested)]).toEqual([
      413, 400, 400, 400,
    ]);
  });

  test("a statement that outlasts its limit is refused by name", async () => {
    const blocker = new pg.Client(databaseUrl);
    await blocker.connect();
    cleanUp(() => blocker.end());
    await blocker.query("BEGIN; LOCK TABLE tidemark.erc20_allowance");
    expect((await api.json("/v1/tables/erc20_allowance")).error.code).toBe("statement_timeout");
    expect((await api.graphql("{ erc20Allowances { totalCount } }")).errors[0].extensions.code).toBe(
      "statement_timeout",
    );
  });
});

test("without keys it serves localhost alone, allows no web origin, and refuses another HOST", async () => {
  const folder = tokenProject({ rpc: (await serveChain(chain)).url });
  const exposed = await startTidemark(folder, { HOST: "0.0.0.0" });
  expect([await exposed.exited, exposed.output()]).toEqual([1, expect.stringContaining("Set API_KEYS")]);

  const local = await startTidemark(folder);
  await local.ready();
  expect(local.output()).toContain(`Listening on ${local.url}`);
  const response = await local.request("/v1/tables/erc20_transfer", { headers: { origin: APP } });
  expect([response.status, response.headers.get("access-control-allow-origin")]).toEqual([200, null]);
  const [rebound] = await once(
    get(`${local.url}/v1/tables/erc20_transfer`, { headers: { host: "rebound.example" } }),
    "response",
  );
  expect(rebound.resume().statusCode).toBe(403);
});
