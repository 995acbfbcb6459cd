import { expect, test } from "vitest";
import { parseSignatures } from "../../src/abi/signature.ts";
import { everyBlock, expectCanonical, tokenProject } from "../support/erc20.ts";
import { createFolder } from "../support/folder.ts";
import { addressOf, emit, MockChain, type RawBlock, TOKEN, transfer } from "../support/mock-chain.ts";
import { isRange, serveChain } from "../support/mock-rpc.ts";
import { createDatabase, describeWithPostgres } from "../support/postgres.ts";
import { startTidemark } from "../support/tidemark.ts";

async function start(folder: string) {
  const database = await createDatabase();
  const tidemark = await startTidemark(folder, { DATABASE_URL: database.url, DATABASE_SCHEMA: "s" });
  await tidemark.ready();
  return { ...tidemark, database };
}

/** An empty rival of the head, which the chain does not take. */
function siblingOfHead(chain: MockChain) {
  const head = chain.at(chain.head) as RawBlock;
  chain.rewindTo(chain.head - 1);
  const sibling = chain.at(chain.mine()) as RawBlock;
  chain.adopt(head);
  return { ...sibling.block, transactions: [] };
}

describeWithPostgres("nodes behind one URL that are on different forks", () => {
  test("a fork that is glimpsed and not taken does not lose a factory's child", async () => {
    const [made, ping] = parseSignatures(["Made(address child)", "Ping(uint8 n)"]);
    const [factory, child] = [addressOf("factory"), addressOf("child")];
    const chain = new MockChain().mineMany(30);
    chain.mine([emit(factory, made, [child]), emit(child, ping, [0])]);
    const rpc = await serveChain(chain);
    const source = {
      module: "abi",
      abi: "Ping(uint8 n)",
      address: undefined,
      factory: { address: factory, event: "Made(address child)" },
    };
    const tidemark = await start(tokenProject({ rpc: rpc.url, finality: "latest" }, source));

    const sibling = siblingOfHead(chain);
    let glimpses = 0;
    rpc.behaviour.answer = ({ params }) => (params[0] === "latest" && glimpses++ === 0 ? sibling : undefined);
    await expect.poll(() => glimpses).toBeGreaterThan(1);
    await tidemark.indexed("main", chain.mine([emit(child, ping, [1])]));
    expect((await tidemark.rows("token_ping")).map(({ n }) => n)).toEqual([0, 1]);
  });

  test("a block is not taken as empty on the word of a node that has its sibling", async () => {
    const chain = new MockChain().mineMany(30, everyBlock());
    const rpc = await serveChain(chain);
    const tidemark = await start(tokenProject({ rpc: rpc.url, finality: "latest" }));

    chain.mine([transfer(1, 2, 3n)]);
    const sibling = siblingOfHead(chain);
    let misled = 0;
    rpc.behaviour.answer = ({ method, params }) => {
      if (misled >= 2) return undefined;
      if (method === "eth_getLogs") return [];
      return params[0] === sibling.number && ++misled ? sibling : undefined;
    };
    await tidemark.indexed("main", 31);
    await expectCanonical(tidemark, chain);
  });
});

describeWithPostgres("live blocks", () => {
  test("an announced block whose logs the origin cuts off is read in full", async () => {
    const chain = new MockChain().mineMany(5);
    const rpc = await serveChain(chain, {
      answer: (call, logs) =>
        call.method === "eth_getLogs" && !isRange(call) ? (logs as unknown[]).slice(0, 1000) : undefined,
    });
    const tidemark = await start(
      tokenProject({ rpc: rpc.url, ws: rpc.ws, finality: "latest", pollIntervalMs: 600_000 }),
    );
    await expect.poll(() => rpc.sockets.size).toBe(1);
    chain.mine([
      transfer(1, 2, 3n),
      ...Array(1200).fill(transfer(1, 2, 3n, addressOf("other"))),
      transfer(2, 3, 1n),
    ]);
    rpc.announceHead();
    await tidemark.indexed("main", 6);
    await expectCanonical(
      tidemark,
      chain,
      chain.logs().filter(({ address }) => address === TOKEN),
    );
  });

  test("a chain that reaches its end block does not keep the other's rollback data growing", async () => {
    const [ending, going] = [
      new MockChain(1).mineMany(20, everyBlock()),
      new MockChain(2).mineMany(20, everyBlock()),
    ];
    const declare = async (chain: MockChain) => ({
      id: chain.id,
      rpc: (await serveChain(chain)).url,
      reorgWindow: 5,
      pollIntervalMs: 50,
    });
    const sources = {
      a: { module: "erc20", chain: "a", address: TOKEN, endBlock: 25 },
      b: { module: "erc20", chain: "b", address: TOKEN },
    };
    const tidemark = await start(
      createFolder({
        "indexer.yaml": { chains: { a: await declare(ending), b: await declare(going) }, sources },
      }),
    );

    ending.mineMany(30, everyBlock());
    await expect.poll(tidemark.output).toContain("a: every source has reached its end block");
    await tidemark.indexed("b", going.mineMany(100, everyBlock()).head);
    const [{ count }] = await tidemark.database.query("SELECT count(*)::int FROM s._reorg__erc20_transfer");
    expect(count).toBeLessThanOrEqual(10);
    await expectCanonical(tidemark, ending, ending.logs(0, 25));
    expect((await tidemark.json("/v1/health")).chains.a).toMatchObject({
      indexed_block: 25,
      lag_blocks: 0,
      stale: false,
    });
  });
});
