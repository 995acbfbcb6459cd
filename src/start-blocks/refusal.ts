import { type Claim, startOf } from "./claims.ts";
import type { Sighting } from "./old-state.ts";

/** `some log` is the earliest one that a search reached before its budget ran out. */
export type Evidence = Sighting & { kind: "deployment" | "first log" | "some log" };

export function describeRefusal({ source, from }: Claim, { address, block, kind }: Evidence): string {
  const fact = kind === "deployment" ? `was deployed in block ${block}` : `has a log in block ${block}`;
  const fix =
    from > 0
      ? `Set it to ${from}, the block after the source that covers its earlier blocks`
      : kind === "some log"
        ? `Set it to the contract's deployment block, which is ${block} or earlier`
        : `Set it to ${block}`;
  return source.describe(
    source.contracts.start?.setting ?? ["startBlock"],
    `${address} ${fact}, so starting at ${startOf(source)} would leave the tables incomplete. ` +
      `${fix}, or add "partial: true" to the source.`,
  );
}
