import { setTimeout as sleep } from "node:timers/promises";
import type { LiveChain, MinedEvent } from "../feed/live/anvil.ts";

/** One event a block, on a fixed schedule, so that the time which mining takes does not lower the rate. */
export async function mineSteadily(
  chain: LiveChain,
  blocks: number,
  perSecond: number,
): Promise<MinedEvent[]> {
  const startedAt = performance.now();
  const events: MinedEvent[] = [];
  for (let block = 0; block < blocks; block++) {
    await sleep(Math.max(0, startedAt + (block * 1000) / perSecond - performance.now()));
    events.push(...(await chain.mine({ blocks: 1, eventsPerBlock: 1, gapMs: 0 })));
  }
  return events;
}
