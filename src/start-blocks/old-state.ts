import type { Address } from "viem";
import type { Code, ReadCode } from "./code-reader.ts";

/** The first sign of a contract. */
export type Sighting = { address: Address; block: number };

/** `exact` when a contract appears in the very next block, which no gap in the origin's state could mimic. */
export type StateFinding =
  { kind: "deployed"; first: Sighting } | { kind: "absent"; exact: boolean } | { kind: "unknown" };

/** Code is large, so only a few contracts are used to test the origin. */
const MAX_WITNESSES = 3;

const UNKNOWN: StateFinding = { kind: "unknown" };

const readAll = (read: ReadCode, addresses: Address[], block: number | "latest"): Promise<Code[]> =>
  Promise.all(addresses.map((address) => read(address, block)));

/**
 * Bisects for the earliest of contracts that are present at `block`. A refused block is taken to be
 * pruned, so the search moves on; the result counts only if the block before it was really answered.
 */
async function bisect(read: ReadCode, addresses: Address[], block: number): Promise<Sighting | undefined> {
  let [candidates, low, high] = [addresses, -1, block];
  let isAbsentAtLow = true;
  while (high - low > 1) {
    const middle = Math.floor((low + high) / 2);
    const codes = await readAll(read, candidates, middle);
    if (codes.includes("present")) {
      candidates = candidates.filter((_, index) => codes[index] !== "absent");
      high = middle;
    } else {
      isAbsentAtLow = !codes.includes("unknown");
      low = middle;
    }
  }
  const address = candidates[(await readAll(read, candidates, high)).indexOf("present")];
  return address && isAbsentAtLow ? { address, block: high } : undefined;
}

/**
 * Whether any of the contracts was deployed by `block`. An origin that ignores the block in a request gives
 * one answer for all blocks, so each finding rests on a contract that it shows as absent and later as present.
 */
export async function findDeployment(
  read: ReadCode,
  addresses: Address[],
  block: number,
): Promise<StateFinding> {
  const witnesses = await Promise.all(
    addresses.slice(0, MAX_WITNESSES).map(async (address) => {
      const [first, , next, latest] = await Promise.all(
        [0, block, block + 1, "latest" as const].map((at) => read(address, at)),
      );
      return { first, next, latest };
    }),
  );
  const changed = witnesses.filter(({ first, latest }) => latest === "present" && first !== "present");
  if (changed.length === 0) return UNKNOWN;

  const codes = await readAll(read, addresses, block);
  if (codes.every((code) => code === "absent"))
    return { kind: "absent", exact: changed.some(({ next }) => next === "present") };
  if (!codes.includes("present")) return UNKNOWN;

  const candidates = addresses.filter((_, index) => codes[index] !== "absent");
  const first = await bisect(read, candidates, block);
  if (!first || (first.block === 0 && !changed.some((witness) => witness.first === "absent"))) return UNKNOWN;
  return { kind: "deployed", first };
}
