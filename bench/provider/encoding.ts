import { toEventSelector } from "viem";
import type { TokenEvent } from "../chain/token.ts";

export const SELECTORS: Record<TokenEvent["name"], string> = {
  Transfer: toEventSelector("Transfer(address,address,uint256)"),
  Approval: toEventSelector("Approval(address,address,uint256)"),
};

export function quantity(value: number): string {
  return `0x${value.toString(16)}`;
}

/** An address or an amount as 32 bytes of hex, without the prefix. */
export function word(value: string | bigint): string {
  return (typeof value === "string" ? value.slice(2) : value.toString(16)).padStart(64, "0");
}

export function topicsOf({ name, from, to }: TokenEvent): string[] {
  return [SELECTORS[name], `0x${word(from)}`, `0x${word(to)}`];
}
