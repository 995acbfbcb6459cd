import { pad, zeroHash } from "viem";
import { expect, test } from "vitest";
import { Consumer } from "../support/consumer.ts";
import { tokenProject } from "../support/erc20.ts";
import { MockChain, type RawBlock, transfer } from "../support/mock-chain.ts";
import { serveChain } from "../support/mock-rpc.ts";
import { createDatabase, describeWithPostgres } from "../support/postgres.ts";
import { startTidemark } from "../support/tidemark.ts";
import { readTables } from "./support/checks.ts";

// Anvil cannot make these, so the chain is the one in memory.
const ODDITIES: ((raw: RawBlock) => unknown)[] = [
  ({ block }) => Object.assign(block, { logsBloom: pad("0x1", { size: 256 }) }),
  ({ logs }) => Object.assign(logs[0] as object, { transactionHash: zeroHash }),
  // The same hash and index again, in another block.
  ({ logs }) => Object.assign(logs[0] as object, { transactionHash: zeroHash }),
  ({ logs }) => Object.assign(logs[0] as object, { transactionHash: undefined }),
  ({ logs }) => Object.assign(logs[0] as object, { logIndex: "0xffffffe2" }),
];

describeWithPostgres("odd logs", () => {
  test("give the same rows live and in backfill", async () => {
    const chain = new MockChain().mineMany(10);
    const folder = tokenProject({ rpc: (await serveChain(chain)).url, finality: "latest", reorgWindow: 4 });
    const start = async () => startTidemark(folder, { DATABASE_URL: (await createDatabase()).url });
    const live = await start();
    await live.ready();
    for (const [index, spoil] of ODDITIES.entries()) {
      spoil(chain.at(chain.mine([transfer(1, 2, BigInt(index))])) as RawBlock);
      await live.indexed("main", chain.head);
    }
    chain.mineMany(10);
    const backfilled = await start();
    await backfilled.ready();

    const tables = await readTables(live);
    expect(tables.erc20_transfer).toMatchObject([
      { value: "0" },
      ...["1", "2", "3"].map((value) => ({ value, txHash: zeroHash })),
      { value: "4", logIndex: 0xffffffe2 },
    ]);
    expect(await readTables(backfilled)).toEqual(tables);
    const consumer = new Consumer();
    await consumer.drain(live, "limit=1");
    expect(consumer.events.map(({ logIndex }) => logIndex)).toEqual([0, 0, 0, 0, 0xffffffe2]);
    const { data } = await live.graphql("{ erc20Transfers { items { logIndex } } }");
    expect(
      data.erc20Transfers.items.map(({ logIndex }: { logIndex: unknown }) => Number(logIndex)),
    ).toContain(0xffffffe2);
  });
});
