import { keccak256, parseEther, toHex } from "viem";
import type { Contract } from "./chain.ts";
import type { Market } from "./market.ts";

const STEPS_PER_POOL = 25;
const MAX_AMOUNT = parseEther("500");

/** Returns a function that sends the next transaction. The same seed gives the same ones. */
export function createTraffic({ accounts, token, createPool }: Market, seed: string): () => Promise<unknown> {
  const pools: Contract[] = [];
  let draws = 0;
  let steps = 0;
  const below = (limit: bigint): bigint => BigInt(keccak256(toHex(`${seed} ${draws++}`))) % limit;
  const pick = <T>(items: T[]): T => items[Number(below(BigInt(items.length)))] as T;

  const transfer = () => token.send("transfer", [pick(accounts), below(MAX_AMOUNT)], pick(accounts));
  const approve = () => token.send("approve", [pick(pools).address, below(MAX_AMOUNT)], pick(accounts));
  const swap = () => pick(pools).send("swap", [below(2n * MAX_AMOUNT) - MAX_AMOUNT], pick(accounts));

  return async () =>
    steps++ % STEPS_PER_POOL === 0
      ? pools.push(await createPool(`Pool ${pools.length + 1}`))
      : pick([transfer, transfer, transfer, swap, swap, approve])();
}
