import { describe, expect, test } from "vitest";
import { artifacts } from "../../demo/artifacts.ts";
import type { LocalChain } from "../../demo/chain.ts";
import { declare, PAST_THE_WINDOW, startChain } from "../anvil/support/chain.ts";
import { createFolder, writeFiles } from "../support/folder.ts";
import { createDatabase, describeWithPostgres } from "../support/postgres.ts";
import { startTidemark } from "../support/tidemark.ts";

const TRANSFER = "Transfer(address indexed from, address indexed to, uint256 value)";
const APPROVAL = "Approval(address indexed owner, address indexed spender, uint256 value)";

/** On a new chain the token always gets the same address. Its logs end up settled, and so cached. */
async function makeHistory(chain: LocalChain, value: number, emptyBlocks = PAST_THE_WINDOW) {
  const token = await chain.deploy(artifacts.Token);
  await token.send("mint", [chain.accounts[0], value]);
  await token.send("approve", [chain.accounts[1], value]);
  await chain.mine(emptyBlocks);
  return token;
}

async function startDev(env: Record<string, string>) {
  const chain = await startChain();
  const { address } = await makeHistory(chain, 1);
  const declaration = (name: string) => declare(chain, { [name]: { abi: "./abis/Token.json", address } });
  const folder = createFolder({ "indexer.yaml": declaration("token"), "abis/Token.json": [TRANSFER] });
  const dev = await startTidemark(folder, env, ["dev"]);

  return {
    chain,
    dev,
    declaration,
    edit: (files: Parameters<typeof writeFiles>[1]) => writeFiles(folder, files),
    serves: (table: string, ...values: number[]) =>
      dev.until(`served ${values} from ${table}`, async () => {
        const rows = await dev.rows(table);
        return rows.map(({ value }) => value).join() === values.join();
      }),
    /** Waits until it has printed the error and is waiting for a change. */
    complains: (error: string) =>
      dev.until(`said "${error}"`, async () =>
        Boolean(dev.output().split(error)[1]?.includes("Waiting for a change")),
      ),
  };
}

describeWithPostgres("tidemark dev on Postgres", () => {
  test("rebuilds after edits to the declaration and to an ABI, and outlives broken ones", async () => {
    const database = await createDatabase();
    const { dev, declaration, edit, serves, complains } = await startDev({ DATABASE_URL: database.url });
    await serves("token_transfer", 1);

    edit({ "abis/Token.json": [TRANSFER, APPROVAL] });
    await serves("token_approval", 1);

    edit({ "indexer.yaml": "chains: [" });
    await complains("indexer.yaml:1: not valid YAML");
    edit({ "indexer.yaml": declaration("coin") });
    await serves("coin_transfer", 1);
    expect((await dev.request("/v1/tables/token_transfer")).status).toBe(404);

    edit({ "abis/Token.json": "[{" });
    await complains("Token.json: not valid JSON");
    edit({ "abis/Token.json": [APPROVAL] });
    await serves("coin_approval", 1);

    await dev.ready();
    expect(await database.query("SELECT viewname FROM pg_views WHERE schemaname = 'tidemark'")).toEqual([]);
    expect(await dev.stop("SIGINT")).toBe(0);
    await expect(dev.request("/health")).rejects.toThrow();
  });
});

describe("tidemark dev on the embedded database", () => {
  test("starts over by itself when anvil is restarted, and when it is reset", async () => {
    const { chain, dev, serves } = await startDev({});
    await serves("token_transfer", 1);

    await chain.stop();
    const restarted = await startChain({ port: Number(new URL(chain.url).port) });
    const token = await makeHistory(restarted, 2, 0);
    await serves("token_transfer", 2);
    await token.send("mint", [chain.accounts[0], 3]);
    await restarted.mine(PAST_THE_WINDOW);
    await serves("token_transfer", 2, 3);

    await restarted.request("anvil_reset");
    await makeHistory(restarted, 4, 2 * PAST_THE_WINDOW);
    await serves("token_transfer", 4);
    expect(dev.output()).toContain("anvil was reset; restarting");
  });
});
