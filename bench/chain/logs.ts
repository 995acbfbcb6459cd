import { createRandom } from "./random.ts";
import { type ChainSpec, START_BLOCK } from "./spec.ts";
import { createToken, type TokenEvent } from "./token.ts";

export type TokenLog = {
  block: number;
  txIndex: number;
  txHash: string;
  logIndex: number;
  event: TokenEvent;
};

const LOGS_PER_HOLDER = 10;
const LOGS_PER_TRANSACTION = [1, 1, 1, 1, 1, 1, 1, 2, 2, 3];

/** The chain's logs in order. The provider serves them, and the expected rows are computed from them. */
export function* generateLogs(chain: ChainSpec): Generator<TokenLog> {
  const random = createRandom(chain.seed, "workload");
  const nextEvent = createToken(random, Math.ceil(chain.logs / LOGS_PER_HOLDER));

  const sizes: number[] = [];
  for (let left = chain.logs; left > 0; ) {
    const size = Math.min(left, LOGS_PER_TRANSACTION[random.below(LOGS_PER_TRANSACTION.length)] as number);
    sizes.push(size);
    left -= size;
  }
  const blocks = Uint32Array.from(sizes, () => START_BLOCK + random.below(chain.blocks)).sort();

  let txIndex = 0;
  let logIndex = 0;
  for (const [position, block] of blocks.entries()) {
    if (block !== blocks[position - 1]) txIndex = logIndex = 0;
    const txHash = random.hex(32);
    for (let left = sizes[position] as number; left > 0; left--) {
      yield { block, txIndex, txHash, logIndex: logIndex++, event: nextEvent() };
    }
    txIndex++;
  }
}
