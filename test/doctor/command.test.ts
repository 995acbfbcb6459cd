import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { artifacts } from "../../demo/artifacts.ts";
import { declare, startChain } from "../anvil/support/chain.ts";
import { tokenProject } from "../support/erc20.ts";
import { createFolder } from "../support/folder.ts";
import { serveChain } from "../support/mock-rpc.ts";
import { freePort } from "../support/net.ts";
import { runCommand } from "../support/tidemark.ts";
import { chain, examine } from "./support.ts";

test("a sound project on anvil exits with 0, and nothing is written", async () => {
  const anvil = await startChain();
  await anvil.mine(5);
  const token = await anvil.deploy(artifacts.Token);
  await token.send("mint", [anvil.accounts[0], 1n]);
  const sources = { token: { module: "erc20", address: token.address, startBlock: "auto" } };
  const folder = createFolder({
    "other.yaml": declare(anvil, sources, { ws: anvil.url.replace("http", "ws") }),
  });

  const doctor = runCommand(folder, ["doctor", "--config", join(folder, "other.yaml")]);
  expect(await doctor.exited, doctor.output()).toBe(0);
  for (const part of [
    "The embedded database will be used.",
    "It honours old state.",
    "Its logs carry a correct blockTimestamp.",
    "anvil ws\n  ok ",
    "token starts at block 6 (auto)",
    "Nothing found would stop `start`; 0 warning(s).",
  ])
    expect(doctor.output()).toContain(part);
  expect(readdirSync(folder)).toEqual(["other.yaml"]);
});

test("a failure exits with 1, and no URL or key is shown even when an origin quotes it", async () => {
  const key = "s3cr3t-rpc-key";
  const rpc = await serveChain(chain, {
    answer() {
      throw new Error(`\u001b[31mbad key in ${rpc.url}/${key}`);
    },
  });
  const folder = tokenProject({ rpc: `${rpc.url}/${key}`, ws: `ws://127.0.0.1:${await freePort()}/${key}` });
  const doctor = runCommand(folder, ["doctor"], { API_KEYS: "s3cr3t-api-key" });
  expect(await doctor.exited).toBe(1);
  expect(doctor.output()).toContain("bad key in [redacted]");
  expect(doctor.output()).toContain("It does not answer (ECONNREFUSED)");
  for (const secret of ["s3cr3t", "127.0.0.1", "\u001b"]) expect(doctor.output()).not.toContain(secret);
});

test("faults in the declaration and in the environment are reported together", async () => {
  const report = await examine({ rpc: "${NOPE}" }, {}, { PORT: "eighty" });
  expect(report).toMatch(/^fail declaration: .*indexer\.yaml:\d+: chains\.main\.rpc: \$\{NOPE\} is not set/);
  expect(report).toContain("fail environment: PORT=eighty is not a port.");
});

test("a reserved schema fails, as does Railway without Postgres, and Railway without keys is warned of", async () => {
  const { url } = await serveChain(chain);
  const onRailway = { RAILWAY_DEPLOYMENT_ID: "a" };
  expect(await examine({ rpc: url }, {}, onRailway)).toContain("fail environment: DATABASE_URL is not set.");
  const report = await examine(
    { rpc: url },
    {},
    { ...onRailway, DATABASE_SCHEMA: "pg_mine", DATABASE_URL: `postgres://${new URL(url).host}` },
  );
  expect(report).toContain('fail environment: The schema "pg_mine" is reserved.');
  expect(report).toMatch(/^warn environment: .* Set API_KEYS\./m);
});
