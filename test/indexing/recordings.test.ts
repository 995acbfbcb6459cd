import { type Hex, toEventSelector } from "viem";
import { expect, test } from "vitest";
import { erc20Abi } from "../../abis/erc20.ts";
import { createBloomTest } from "../../src/chains/evm/bloom.ts";
import { expectCanonical, isErc20, tokenProject } from "../support/erc20.ts";
import { MockChain, type RawBlock, TOKEN } from "../support/mock-chain.ts";
import { serveChain } from "../support/mock-rpc.ts";
import { createDatabase, describeWithPostgres } from "../support/postgres.ts";
import {
  describeWithRecordings,
  readRecordedText,
  readRecording,
  recordedFiles,
} from "../support/recordings.ts";
import { startTidemark } from "../support/tidemark.ts";

const [TRANSFER, APPROVAL] = erc20Abi.map((event) => toEventSelector(event));

/** Indexes every contract of the recording as a token. With a window of 1, all but the last block is backfilled. */
async function replay(chain: MockChain, blocks: RawBlock[], settings: object) {
  const logs = blocks.flatMap(({ logs }) => logs);
  const rpc = await serveChain(chain, { timestamps: logs.some((log) => "blockTimestamp" in log) });
  const address = [TOKEN, ...new Set(logs.map(({ address }) => address))];
  const startBlock = Number(blocks[0]?.block.number);
  const folder = tokenProject({ id: chain.id, rpc: rpc.url, ...settings }, { address, startBlock });
  const tidemark = await startTidemark(folder, { DATABASE_URL: (await createDatabase()).url });
  await tidemark.ready();
  return tidemark;
}

async function backfill(name: string) {
  const { chainId, blocks } = readRecording(name);
  const chain = new MockChain(chainId, blocks[0]);
  for (const block of blocks) chain.adopt(block);
  chain.mine();
  return { chain, tidemark: await replay(chain, blocks, { reorgWindow: 1 }) };
}

describeWithRecordings("recorded blocks", () => {
  test("every log of Ethereum block 18000000 is in its header's bloom, and a stranger is not", () => {
    const [{ block, logs }] = readRecording("ethereum-18000000.json.gz").blocks;
    const isInBloom = createBloomTest();
    expect(
      logs
        .flatMap(({ address, topics }) => [address, ...topics])
        .filter((value) => !isInBloom(block.logsBloom, value)),
    ).toEqual([]);
    const strangers = Array.from({ length: 100 }, (_, i): Hex => `0x${String(i).padStart(40, "0")}`);
    expect(strangers.filter((value) => isInBloom(block.logsBloom, value)).length).toBeLessThan(50);
  });

  describeWithPostgres("replayed", () => {
    test.each(recordedFiles.filter((name) => /\d\.json\.gz$/.test(name)))(
      "%s gives its rows",
      async (name) => {
        const { chain, tidemark } = await backfill(name);
        await expectCanonical(tidemark, chain);

        const approvals = chain.logs().filter(isErc20(APPROVAL));
        const amountOf = ({ data }: { data: Hex }) => String(BigInt(data));
        expect((await tidemark.rows("erc20_approval")).map(({ value }) => value)).toEqual(
          approvals.map(amountOf),
        );
        const latest = approvals.map((log) => [
          [log.address, ...log.topics.slice(1).map((t) => `0x${t.slice(26)}`)].join(),
          amountOf(log),
        ]);
        const allowances = (await tidemark.rows("erc20_allowance")).map((row) => [
          [row.token, row.owner, row.spender].join(),
          row.amount,
        ]);
        expect(Object.fromEntries(allowances)).toEqual(Object.fromEntries(latest));

        const others = chain
          .logs()
          .filter((log) => [TRANSFER, APPROVAL].includes(log.topics[0]) && !isErc20(log.topics[0])(log));
        expect((await tidemark.json("/v1/health")).chains.main.undecoded_logs).toBe(others.length);
      },
    );

    test("the transfers equal ethereum-etl's, whose ERC-721 ones are counted as undecoded", async () => {
      const { chain, tidemark } = await backfill("ethereum-17173049-17173050.json.gz");
      const nfts = new Set(
        chain
          .logs()
          .filter(({ topics }) => topics.length === 4)
          .map((log) => `${log.transactionHash}:${Number(log.logIndex)}`),
      );
      const expected = readRecordedText("ethereum-17173049-17173050.expected-token-transfers.jsonl.gz")
        .trim()
        .split("\n")
        // Its values are bare integers, which JSON.parse would round.
        .map((line) => JSON.parse(line.replace(/"value": ?(\d+)/, '"value":"$1"')))
        .filter((row) => !nfts.has(`${row.transaction_hash}:${row.log_index}`))
        .map((row) => [
          row.block_number,
          row.log_index,
          row.transaction_hash,
          row.token_address,
          row.from_address,
          row.to_address,
          row.value,
        ]);

      const rows = await tidemark.rows("erc20_transfer");
      expect(rows).toHaveLength(282);
      expect(
        rows.map((row) => [
          row.blockNumber,
          row.logIndex,
          row.txHash,
          row.address,
          row.from,
          row.to,
          row.value,
        ]),
      ).toEqual(expected);
      expect((await tidemark.json("/v1/health")).chains.main.undecoded).toContainEqual({
        source: "token",
        event: "Transfer(address,address,uint256)",
        logs: 9,
      });
    });

    test.each(["polygon-13522175-13522230", "polygon-13522908-13522962"])(
      "the reorgs of %s end in the canonical rows",
      async (name) => {
        const { blocks } = readRecording(`${name}.json.gz`);
        const { blocks: orphans, seenOrder } = readRecording(`${name}.forks.json.gz`);
        const chain = new MockChain(137, blocks[0]);
        for (const raw of [...blocks, ...orphans]) chain.byHash.set(raw.block.hash, raw);
        const tidemark = await replay(chain, [...blocks, ...orphans], {
          finality: "latest",
          reorgWindow: 64,
        });

        const orphansIndexed = new Set<string>();
        for (const hash of seenOrder) {
          chain.adopt(chain.byHash.get(hash) as RawBlock);
          // The node also served ancestors of its head again, and those remove nothing.
          await tidemark.until(`indexed ${hash}`, async () => {
            let at = chain.byHash.get((await tidemark.json("/status")).main.block.hash);
            while (at && at.block.hash !== hash) at = chain.byHash.get(at.block.parentHash);
            return at !== undefined;
          });
          if (orphans.some(({ block }) => block.hash === hash)) {
            for (const row of await tidemark.rows("erc20_transfer", `blockHash=${hash}`))
              orphansIndexed.add(row.blockHash);
          }
        }
        expect(orphansIndexed.size).toBeGreaterThan(0);
        expect(chain.at(chain.head)).toBe(blocks.at(-1));
        await expectCanonical(tidemark, chain);
      },
    );
  });
});
