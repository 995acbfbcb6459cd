import { readFileSync } from "node:fs";
import { createRailwayContext, project, type RailwayProgram, type ServiceNode } from "railway/iac";
import { expect, test } from "vitest";
import program, { defineTidemark } from "../../.railway/railway.ts";
import manifest from "../../package.json" with { type: "json" };
import settings from "../../railway.json" with { type: "json" };

const read = (file: string) => readFileSync(new URL(`../../${file}`, import.meta.url), "utf8");

/** The resources by name, as the JSON that the Railway CLI would get. */
async function evaluate(program: RailwayProgram): Promise<Record<string, ServiceNode>> {
  const { resources } = await program(createRailwayContext({ environment: "production" }), project);
  return Object.fromEntries(
    JSON.parse(JSON.stringify(resources)).map((node: ServiceNode) => [node.name, node]),
  );
}

const everything = await evaluate(
  defineTidemark({
    repository: "acme/indexer",
    variables: ["RPC_A"],
    replicas: 3,
    pump: true,
    backfill: true,
  }),
);

const shared = (name: string) => ({ type: "sharedReference", name });
const DATABASE_URL = { type: "reference", resource: "database.postgres", output: "DATABASE_URL" };
const PORT = { type: "literal", value: "42069" };

test("railway.json runs one writer, which has an hour to get ready and time to drain", () => {
  expect(settings.deploy).toMatchObject({
    startCommand: manifest.scripts.start,
    healthcheckPath: "/ready",
    healthcheckTimeout: 3600,
    numReplicas: 1,
    restartPolicyType: "ON_FAILURE",
  });
  expect(settings.deploy.overlapSeconds).toBeGreaterThan(0);
  expect(settings.deploy.drainingSeconds).toBeGreaterThanOrEqual(15);
});

test("both files that Railpack takes Node's version from give the same major", () => {
  // Railpack reads `>=20.19` as the newest Node 20.
  expect(/^>=(\d+)/.exec(manifest.engines.node)?.[1]).toBe(read(".node-version").trim());
});

test("by default there is the writer, with the settings of railway.json, and Postgres", async () => {
  const { tidemark, ...others } = await evaluate(program);
  expect(Object.keys(others)).toEqual(["postgres"]);
  expect([tidemark.build, tidemark.deploy]).toEqual([settings.build, settings.deploy]);
  const declared = [...read("indexer.yaml").matchAll(/\$\{(\w+)\}/g)].map(([, name]) => [name, shared(name)]);
  expect(tidemark.variables).toEqual({
    DATABASE_URL,
    PORT,
    API_KEYS: shared("API_KEYS"),
    ...Object.fromEntries(declared),
  });
});

test("every service is built from the repository, and the writer stays single", () => {
  expect(Object.keys(everything)).toEqual(["postgres", "tidemark", "api", "redis", "pump", "backfill"]);
  for (const name of ["tidemark", "api", "pump", "backfill"])
    expect(everything[name].source?.repo).toBe("acme/indexer");
  expect(everything.tidemark.deploy?.numReplicas).toBe(1);
});

test("read replicas get no RPC URL", () => {
  const { deploy, variables } = everything.api;
  expect(deploy).toMatchObject({
    startCommand: "node bin/tidemark.js serve",
    numReplicas: 3,
    healthcheckPath: "/ready",
  });
  expect(variables).toEqual({ DATABASE_URL, PORT, API_KEYS: shared("API_KEYS") });
});

test("the pump reaches the writer and Redis over the private network", () => {
  const { deploy, variables } = everything.pump;
  expect(deploy?.startCommand).toBe("node bin/tidemark.js pump");
  expect(deploy).not.toHaveProperty("healthcheckPath");
  expect(variables).toEqual({
    TIDEMARK_URL: { type: "literal", value: "http://${{tidemark.RAILWAY_PRIVATE_DOMAIN}}:42069" },
    TIDEMARK_API_KEY: shared("TIDEMARK_API_KEY"),
    REDIS_URL: { type: "reference", resource: "database.redis", output: "REDIS_URL" },
  });
});

test("the backfill has no health check, and is restarted only after a failure", () => {
  const { deploy, variables } = everything.backfill;
  expect(deploy).toMatchObject({
    startCommand: "node bin/tidemark.js backfill",
    restartPolicyType: "ON_FAILURE",
  });
  expect(deploy).not.toHaveProperty("healthcheckPath");
  expect(variables).toEqual({ DATABASE_URL, RPC_A: shared("RPC_A") });
});
