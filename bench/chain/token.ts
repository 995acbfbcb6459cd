import { maxUint256 } from "viem";
import type { Random } from "./random.ts";
import { ZERO_ADDRESS } from "./spec.ts";

/** In an Approval, `from` is the owner and `to` the spender. */
export type TokenEvent = { name: "Transfer" | "Approval"; from: string; to: string; value: bigint };

const APPROVAL_SHARE = 0.1;
const SPENDERS = 20;

/** Simulates an 18-decimal token in which nobody spends more than they hold. Each call is its next event. */
export function createToken(random: Random, holderCount: number): () => TokenEvent {
  const addresses = (length: number) => Array.from({ length }, () => random.hex(20));
  const holders = addresses(holderCount);
  const spenders = addresses(SPENDERS);
  const balances = new Map<string, bigint>();

  // Cubing skews the draw: the busiest 1% of a pool gets about a fifth of the picks.
  const pick = (pool: string[]) => pool[Math.floor(random.fraction() ** 3 * pool.length)] as string;
  // From about 0.001 to a million tokens, with every digit in use.
  const amount = () => BigInt(random.hex(10)) >> BigInt(random.below(30));

  function approval(): TokenEvent {
    const roll = random.fraction();
    const value = roll < 0.4 ? maxUint256 : roll < 0.5 ? 0n : amount();
    return { name: "Approval", from: pick(holders), to: pick(spenders), value };
  }

  function transfer(from: string, to: string, value: bigint): TokenEvent {
    balances.set(from, (balances.get(from) ?? 0n) - value);
    balances.set(to, (balances.get(to) ?? 0n) + value);
    return { name: "Transfer", from, to, value };
  }

  return () => {
    if (random.fraction() < APPROVAL_SHARE) return approval();
    const sender = pick(holders);
    const held = balances.get(sender) ?? 0n;
    if (held === 0n) return transfer(ZERO_ADDRESS, sender, amount());
    const recipient = random.fraction() < 0.01 ? ZERO_ADDRESS : pick(holders);
    const wanted = amount();
    return transfer(sender, recipient, wanted < held ? wanted : held / BigInt(1 + random.below(8)));
  };
}
