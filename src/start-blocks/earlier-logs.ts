import type { Address } from "viem";
import { statedBlockLimit } from "../chains/evm/refusals.ts";
import { type LogFilter, parseLogs, toQuantity } from "../chains/evm/wire.ts";
import type { Origin } from "../chains/pool/origin.ts";
import { RpcError } from "../chains/pool/rpc-error.ts";
import { chunked } from "../shared/collections.ts";
import type { Sighting } from "./old-state.ts";
import { createPauses, outcomeOf } from "./patience.ts";

type Range = { addresses: Address[]; from: number; to: number };

/** `first` is the earliest log that was seen. `isComplete` says that every block was searched. */
export type LogFinding = { first?: Sighting; isComplete: boolean; requests: number };

export type LogSearch = (range: Range, maxRequests: number) => Promise<LogFinding>;

/** The limits that providers commonly set, to try when a refusal names none. */
const COMMON_WIDTHS = [10_000, 1_000, 100, 50, 10, 1];
const MAX_ADDRESSES = 1_000;
const MAX_PAUSES = 3;
const REQUEST_MS = 8_000;
const TOTAL_MS = 20_000;

/** The width to try after this one failed, or 0 when none is left. */
export function narrowerWidth(width: number, refusal: RpcError): number {
  const stated = statedBlockLimit(refusal.message);
  return stated && stated < width ? stated : (COMMON_WIDTHS.find((common) => common < width) ?? 0);
}

async function firstLog({ transport }: Origin, filter: LogFilter): Promise<Sighting | undefined> {
  const reply = await transport.call("eth_getLogs", [
    { address: filter.addresses, fromBlock: toQuantity(filter.from), toBlock: toQuantity(filter.to) },
  ]);
  const [block] = parseLogs(reply, filter);
  return block?.logs[0] && { address: block.logs[0].address, block: block.number };
}

/** Searches backwards, since a contract was likeliest to be active just before a late start. */
export function createLogSearch(origins: Origin[]): LogSearch {
  const widths = new Map(origins.map((origin) => [origin, Infinity]));
  const pausedFor = createPauses(MAX_PAUSES);
  const deadline = Date.now() + TOTAL_MS;

  // Past its head, an origin may answer with nothing and no error.
  const widestAt = (block: number): [Origin, number] | undefined =>
    [...widths].filter(([{ head }, width]) => head >= block && width > 0).sort((a, b) => b[1] - a[1])[0];

  return async (range, maxRequests) => {
    const head = Math.max(...origins.map(({ head }) => head));
    const finding: LogFinding = { isComplete: range.to <= head, requests: 0 };

    for (const addresses of chunked(range.addresses, MAX_ADDRESSES)) {
      for (let to = Math.min(range.to, head); to >= range.from; ) {
        const widest = widestAt(to);
        if (!widest || finding.requests >= maxRequests || Date.now() > deadline)
          return { ...finding, isComplete: false };
        const [origin, width] = widest;
        const from = Math.max(range.from, to - width + 1);
        finding.requests++;
        const outcome = await outcomeOf(firstLog(origin, { addresses, from, to }), REQUEST_MS);
        if (!(outcome instanceof RpcError)) {
          if (outcome && outcome.block < (finding.first?.block ?? Infinity)) finding.first = outcome;
          to = from - 1;
        } else if (outcome.failure !== "throttled") widths.set(origin, narrowerWidth(to - from + 1, outcome));
        else if (!(await pausedFor(outcome))) widths.set(origin, 0);
      }
    }
    return finding;
  };
}
