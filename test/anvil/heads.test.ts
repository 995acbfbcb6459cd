import { expect, test } from "vitest";
import { artifacts } from "../../demo/artifacts.ts";
import { createFolder } from "../support/folder.ts";
import { createDatabase, describeWithPostgres } from "../support/postgres.ts";
import { startTidemark } from "../support/tidemark.ts";
import { declare, startChain } from "./support/chain.ts";

async function setUp(chain: Awaited<ReturnType<typeof startChain>>, settings: object) {
  const token = await chain.deploy(artifacts.Token);
  const sources = { token: { module: "erc20", address: token.address } };
  const folder = createFolder({ "indexer.yaml": declare(chain, sources, settings) });
  const tidemark = await startTidemark(folder, { DATABASE_URL: (await createDatabase()).url });
  await tidemark.ready();
  return {
    tidemark,
    mint: (value: number) => token.send("mint", [chain.accounts[0], value]),
    minted: async () => (await tidemark.rows("erc20_transfer")).map(({ value }) => Number(value)),
  };
}

describeWithPostgres("following anvil's head", () => {
  test("by default only finalized blocks are indexed", async () => {
    // Two epochs of two slots: the tag trails by four blocks.
    const chain = await startChain({ slotsInEpoch: 2 });
    const { tidemark, mint, minted } = await setUp(chain, { finality: undefined });
    for (let value = 1; value <= 7; value++) await mint(value);

    const finalized = (await chain.head()) - 4;
    await tidemark.indexed("anvil", finalized);
    expect(await minted()).toEqual([1, 2, 3]);

    await chain.mine(1);
    await tidemark.indexed("anvil", finalized + 1);
    expect(await minted()).toEqual([1, 2, 3, 4]);
    expect((await tidemark.json("/status")).anvil.head).toBe(finalized + 1);
  });

  test("`ws` brings a block long before the next poll", async () => {
    const chain = await startChain();
    const ws = chain.url.replace("http", "ws");
    const { mint, minted } = await setUp(chain, { ws, pollIntervalMs: 600_000 });

    // The socket may still be connecting, and then misses the first block.
    await expect.poll(() => mint(1).then(minted)).toContain(1);
    await mint(2);
    await expect.poll(minted, { timeout: 10_000 }).toContain(2);
  });
});
