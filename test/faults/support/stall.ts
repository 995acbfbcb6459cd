import { transfer } from "../../support/mock-chain.ts";
import type { Tidemark } from "../../support/tidemark.ts";
import { type Call, type RpcProxy, rangeOf } from "./rpc-proxy.ts";

const [TRANSFER] = transfer(0, 0, 0n).topics;
const STALL_AFTER_BLOCK = 25;

export const asksForTransfers = (call: Call) => rangeOf(call)?.topics.some((topic) => topic === TRANSFER);

/** Makes a backfill take several requests. */
export function refuseWideRanges(call: Call) {
  const range = rangeOf(call);
  if (range && range.to - range.from >= 10) throw new Error("block range too large, max is 10 blocks");
}

/** Holds a backfill half way, with some of its rows committed, until `release`. */
export function stallBackfill(origin: RpcProxy) {
  let release = () => {};
  const released = new Promise<undefined>((resolve) => (release = () => resolve(undefined)));
  const isLate = (call: Call) => asksForTransfers(call) && (rangeOf(call)?.from ?? 0) > STALL_AFTER_BLOCK;
  origin.faults = {
    answer: refuseWideRanges,
    respond: (calls) => (calls.some(isLate) ? released : undefined),
  };
  return { release, reached: (tidemark: Tidemark) => tidemark.indexed("anvil", 3) };
}
