import { type Address, pad } from "viem";
import { statedBlockLimit } from "../chains/evm/refusals.ts";
import { type LogFilter, parseHeader, parseLogs, toQuantity } from "../chains/evm/wire.ts";
import { isFailure, type RpcError } from "../chains/pool/rpc-error.ts";
import type { Block } from "../chains/types.ts";
import { count } from "../shared/count.ts";
import { narrowerWidth } from "../start-blocks/earlier-logs.ts";
import { about, type Finding } from "./finding.ts";
import type { Probe } from "./probe.ts";

/** `width` is 0 when the origin gives no logs at all. */
export type LogRange = { width: number; finding: Finding };

const WIDEST_TRIED = 1_000_000;
const NARROW = 1_000;
/** It has no logs, so only the width of a range can fail. */
const NOBODY = pad("0xdead", { size: 20 });

/** The logs of the origin's last `width` blocks, or its refusal. */
async function recentLogs(
  { origin, call }: Probe,
  addresses: Address[],
  width: number,
): Promise<Block[] | RpcError> {
  const to = origin.head;
  const filter: LogFilter = { addresses, from: Math.max(0, to - width + 1), to };
  try {
    const range = { fromBlock: toQuantity(filter.from), toBlock: toQuantity(to) };
    return parseLogs(await call("eth_getLogs", [{ address: addresses, ...range }]), filter);
  } catch (error) {
    if (isFailure(error, "refused", "broken")) return error;
    throw error;
  }
}

export async function measureLogRange(probe: Probe): Promise<LogRange> {
  const { ok, warn } = about(probe.origin.label);
  let width = Math.min(probe.origin.head + 1, WIDEST_TRIED);
  let refused = Infinity;
  for (;;) {
    const reply = await recentLogs(probe, [NOBODY], width);
    if (Array.isArray(reply)) break;
    const narrower = narrowerWidth(width, reply);
    if (narrower === 0)
      return {
        width: 0,
        finding: warn(`It gives no logs (${reply.message}). Use an RPC that serves eth_getLogs.`),
      };
    refused = narrower === statedBlockLimit(reply.message) ? narrower + 1 : width;
    width = narrower;
  }
  if (refused === Infinity)
    return { width, finding: ok(`It takes log ranges of ${count(width)} blocks or more.`) };

  while (refused - width > Math.max(1, width / 8)) {
    const middle = Math.ceil(Math.sqrt(width * refused));
    if (Array.isArray(await recentLogs(probe, [NOBODY], middle))) width = middle;
    else refused = middle;
  }
  const fact = `Its widest log range is ${refused - width > 1 ? "about " : ""}${count(width)} blocks`;
  const slow = `${fact}, so a long backfill is slow. Add an origin that takes wider ranges.`;
  return { width, finding: width < NARROW ? warn(slow) : ok(`${fact}.`) };
}

export async function checkTimestamps(probe: Probe, maxWidth: number): Promise<Finding> {
  const { ok, warn } = about(probe.origin.label);
  const cost = "so a backfill reads a header for each block with logs. Use a newer node to speed it up.";
  // A busy contract would overflow a wide range, and a quiet one has nothing in a narrow range.
  const widths = new Set([10, 1_000, maxWidth].map((width) => Math.min(width, maxWidth)));
  for (const width of probe.contracts.length > 0 ? widths : []) {
    const blocks = await recentLogs(probe, probe.contracts, width);
    const [block] = Array.isArray(blocks) ? blocks : [];
    if (!block) continue;
    if (block.timestamp === 0) return warn(`Its logs carry no blockTimestamp, ${cost}`);
    const header = parseHeader(await probe.call("eth_getBlockByNumber", [toQuantity(block.number), false]));
    // After a reorg the two are not about the same block.
    if (header.hash !== block.hash) continue;
    return header.timestamp === block.timestamp
      ? ok("Its logs carry a correct blockTimestamp.")
      : warn(`Its logs carry a wrong blockTimestamp, ${cost}`);
  }
  return ok("blockTimestamp was not checked: the contracts have no recent log.");
}
