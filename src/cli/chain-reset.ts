import { setTimeout as sleep } from "node:timers/promises";
import { parseHeader, quantity, toQuantity } from "../chains/evm/wire.ts";
import { createTransport } from "../chains/pool/json-rpc.ts";
import type { BlockRef } from "../chains/types.ts";
import type { Chain } from "../declaration/chain.ts";
import { isLoopback, readVariables } from "../declaration/environment.ts";
import { loadDeclaration } from "../declaration/load.ts";
import { modules } from "../modules/list.ts";

const CHECK_EVERY_MS = 500;

/** Returns a test of whether a block below the reorg window has changed since the last call. */
function createResetTest(url: string, reorgWindow: number): () => Promise<boolean> {
  const transport = createTransport(url);
  const blockAt = async (number: number): Promise<BlockRef> =>
    parseHeader(await transport.call("eth_getBlockByNumber", [toQuantity(number), false]));
  let settled: BlockRef | undefined;

  return async () => {
    const head = quantity(await transport.call("eth_blockNumber", []), "the block number");
    // Read first, so that a reset between the two reads cannot slip in as the new normal.
    const next = await blockAt(Math.max(head - reorgWindow, 0));
    if (settled && (settled.number > head || (await blockAt(settled.number)).hash !== settled.hash))
      return true;
    settled = next;
    return false;
  };
}

function declaredChains(file: string): Chain[] {
  try {
    return loadDeclaration(file, readVariables(file), modules).chains;
  } catch {
    // `start` reads the same file, and says what is wrong with it.
    return [];
  }
}

/** Calls `onReset` when a chain on this machine starts over, which indexing cannot roll back. */
export function watchForResets(file: string, signal: AbortSignal, onReset: (chain: string) => void): void {
  async function watch(name: string, wasReset: () => Promise<boolean>): Promise<void> {
    // A node that does not answer may be in the middle of its restart.
    while (!signal.aborted && !(await wasReset().catch(() => false))) await sleep(CHECK_EVERY_MS);
    if (!signal.aborted) onReset(name);
  }

  for (const { name, rpc, reorgWindow } of declaredChains(file)) {
    const local = rpc.find((url) => isLoopback(new URL(url).hostname));
    if (local) void watch(name, createResetTest(local, reorgWindow));
  }
}
