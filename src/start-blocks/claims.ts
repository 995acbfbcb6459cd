import type { Address } from "viem";
import type { ProjectSource } from "../modules/project.ts";
import { groupBy } from "../shared/collections.ts";

/** That these contracts did nothing in blocks `from` to `to`, which no source indexes. */
export type Claim = { source: ProjectSource; addresses: Address[]; from: number; to: number };

export const startOf = ({ contracts, startBlock }: ProjectSource): number =>
  contracts.start?.block ?? startBlock;

/** The source that last indexes the contract into the same tables before this one does. */
export function predecessorOf(
  source: ProjectSource,
  address: Address,
  sources: ProjectSource[],
): ProjectSource | undefined {
  return sources
    .filter(
      (other) =>
        startOf(other) < startOf(source) &&
        other.tables.some((table) => source.tables.includes(table)) &&
        other.contracts.addresses.includes(address),
    )
    .sort((a, b) => b.endBlock - a.endBlock)[0];
}

/** What must hold for the source to leave nothing out. */
export function claimsOf(source: ProjectSource, sources: ProjectSource[]): Claim[] {
  if (source.partial) return [];
  const to = startOf(source) - 1;
  const firstUnindexed = (address: Address): number =>
    (predecessorOf(source, address, sources)?.endBlock ?? -1) + 1;
  return [...groupBy(source.contracts.addresses, firstUnindexed)]
    .filter(([from]) => from <= to)
    .map(([from, addresses]) => ({ source, addresses, from, to }));
}
