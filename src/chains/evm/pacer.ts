import type { Hex } from "viem";
import type { Chain } from "../../declaration/chain.ts";
import type { Pool } from "../pool/pool.ts";
import { watchHeads } from "./head-socket.ts";

const MAX_SLOWDOWN = 8;
const RECOVERY_PER_POLL = 0.99;

/** Returns a function that waits until the head is worth asking for again, and gives the hash last announced meanwhile. */
export function createPacer(chain: Chain, pool: Pool): () => Promise<Hex | undefined> {
  const countThrottles = (): number => pool.origins.reduce((sum, { counts }) => sum + counts.throttles, 0);
  let throttles = countThrottles();
  let slowdown = 1;
  let polledAt = Date.now();
  let announcement: { hash: Hex | undefined } | undefined;
  let wake = (): void => {};

  if (chain.ws) {
    watchHeads(chain.name, chain.ws, pool.closed, (hash) => {
      announcement = { hash };
      if (slowdown === 1) wake();
    });
  }

  return async () => {
    // A poll costs about the same for one block as for many, so a throttled chain is polled less often.
    const wasThrottled = countThrottles() > throttles;
    throttles = countThrottles();
    slowdown = wasThrottled
      ? Math.min(slowdown * 2, MAX_SLOWDOWN)
      : Math.max(slowdown * RECOVERY_PER_POLL, 1);

    if (!announcement || slowdown > 1) {
      await new Promise<void>((resolve) => {
        const timer = setTimeout(
          resolve,
          Math.max(0, polledAt + chain.pollIntervalMs * slowdown - Date.now()),
        );
        wake = () => {
          clearTimeout(timer);
          resolve();
        };
      });
    }
    const hash = announcement?.hash;
    announcement = undefined;
    polledAt = Date.now();
    return hash;
  };
}
