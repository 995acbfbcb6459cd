import { createInterests } from "../../src/chains/evm/interests.ts";
import { createLogScanners } from "../../src/chains/evm/logs.ts";
import { createEvmPool } from "../../src/chains/evm/origins.ts";
import { createVerifier } from "../../src/chains/evm/verify.ts";
import { scan } from "../../src/chains/pool/scan.ts";
import type { Block, Selection } from "../../src/chains/types.ts";
import type { Chain } from "../../src/declaration/chain.ts";
import { type MockChain, TOKEN, transfer } from "./mock-chain.ts";

export const TRANSFERS: Selection = { emitters: [TOKEN], topics: transfer(0, 0, 0n).topics.slice(0, 1) };

/** Scans the whole chain through the real pool, as a backfill does. */
export async function scanChain(chain: MockChain, urls: string[], selection = TRANSFERS) {
  const pool = createEvmPool({ name: "main", id: chain.id, rpc: urls, finality: "latest" } as Chain);
  await pool.open();
  const interests = createInterests([]);
  const scanner = createLogScanners(pool)(interests.queryFor(selection), createVerifier(pool));
  const blocks: Block[] = [];
  for await (const chunk of scan(scanner, 0, chain.head)) blocks.push(...chunk.blocks);
  const logs = blocks.flatMap(({ hash, timestamp, logs }) =>
    logs.map(({ index, data }) => `${hash} ${timestamp} ${index} ${data}`),
  );
  return { pool, logs };
}

/** What `scanChain` should find when every log of the chain is selected. */
export const allLogs = (chain: MockChain) =>
  chain
    .logs()
    .map(
      ({ blockHash, logIndex, data }) =>
        `${blockHash} ${Number(chain.byHash.get(blockHash)?.block.timestamp)} ${Number(logIndex)} ${data}`,
    );
