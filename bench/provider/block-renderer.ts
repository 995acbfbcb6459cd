import { zeroHash } from "viem";
import { blockHash, blockTimestamp } from "../chain/blocks.ts";
import type { TokenLog } from "../chain/logs.ts";
import { createRandom } from "../chain/random.ts";
import { CHAIN_ID, type ChainSpec, TOKEN, ZERO_ADDRESS } from "../chain/spec.ts";
import { createBloom } from "./bloom.ts";
import { quantity, word } from "./encoding.ts";
import type { LogStore } from "./log-store.ts";

const GAS_PER_TRANSACTION = 52_000;
const NOISE_BYTES = 2 ** 20;
const FUNCTIONS = { Transfer: "0xa9059cbb", Approval: "0x095ea7b3" };

const members = (object: object) => JSON.stringify(object).slice(1, -1);

const SAME_IN_EVERY_HEADER = members({
  sha3Uncles: "0x1dcc4de8dec75d7aab85b567b6ccd41ad312451b948a7413f0a142fd40d49347",
  withdrawalsRoot: "0x56e81f171bcc55a6ff8345e692c0f86e5b48e01b996cadc001622fb5e363b421",
  miner: ZERO_ADDRESS,
  difficulty: "0x0",
  totalDifficulty: "0x0",
  nonce: "0x0000000000000000",
  extraData: "0x",
  gasLimit: quantity(30_000_000),
  baseFeePerGas: quantity(100_000_000),
  blobGasUsed: "0x0",
  excessBlobGas: "0x0",
  uncles: [],
  withdrawals: [],
});

const SAME_IN_EVERY_TRANSACTION = members({
  type: "0x2",
  chainId: quantity(CHAIN_ID),
  to: TOKEN,
  value: "0x0",
  gas: quantity(2 * GAS_PER_TRANSACTION),
  gasPrice: quantity(100_000_000),
  maxFeePerGas: quantity(200_000_000),
  maxPriorityFeePerGas: "0x0",
  accessList: [],
  v: "0x1",
  yParity: "0x1",
});

/** Blocks are too many to store, so they are put together from text. They hold the token's transactions only. */
export function createBlockRenderer(
  chain: ChainSpec,
  store: LogStore,
): (number: number, full: boolean) => string {
  const bloomOf = createBloom(store.all.map(({ log }) => log.event));
  // Roots and signatures, which no indexer checks, are cut from one random string.
  const noise = createRandom(chain.seed, "noise").hex(NOISE_BYTES).slice(2);
  const filler = (block: number, slot: number) => {
    const start = (block * 7919 + slot * 64) % (noise.length - 64);
    return `0x${noise.slice(start, start + 64)}`;
  };

  function renderTransaction({ block, txHash, txIndex, event }: TokenLog, hash: string): string {
    const sender = event.from === ZERO_ADDRESS ? event.to : event.from;
    return (
      `{"hash":"${txHash}","blockHash":"${hash}","blockNumber":"${quantity(block)}",` +
      `"transactionIndex":"${quantity(txIndex)}","from":"${sender}","nonce":"${quantity(block + txIndex)}",` +
      `"input":"${FUNCTIONS[event.name]}${word(event.to)}${word(event.value)}",` +
      `"r":"${filler(block, 5 + 2 * txIndex)}","s":"${filler(block, 6 + 2 * txIndex)}",` +
      `${SAME_IN_EVERY_TRANSACTION}}`
    );
  }

  return (number, full) => {
    const hash = blockHash(chain.seed, number);
    const parent = number === 0 ? zeroHash : blockHash(chain.seed, number - 1);
    const logs = store.inBlocks(number, number).map(({ log }) => log);
    const transactions = logs
      .filter((log, index) => log.txIndex !== logs[index - 1]?.txIndex)
      .map((log) => (full ? renderTransaction(log, hash) : `"${log.txHash}"`));
    return (
      `{"number":"${quantity(number)}","hash":"${hash}","parentHash":"${parent}",` +
      `"timestamp":"${quantity(blockTimestamp(number))}","logsBloom":"${bloomOf(logs.map((log) => log.event))}",` +
      `"stateRoot":"${filler(number, 0)}","transactionsRoot":"${filler(number, 1)}",` +
      `"receiptsRoot":"${filler(number, 2)}","mixHash":"${filler(number, 3)}",` +
      `"parentBeaconBlockRoot":"${filler(number, 4)}","size":"${quantity(600 + 180 * transactions.length)}",` +
      `"gasUsed":"${quantity(GAS_PER_TRANSACTION * transactions.length)}",${SAME_IN_EVERY_HEADER},` +
      `"transactions":[${transactions.join(",")}]}`
    );
  };
}
