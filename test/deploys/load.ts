import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { cleanUp } from "../support/cleanup.ts";

/** Runs readers in loops. Each returns a count, which must never go back. */
export function startLoad(readers: Record<string, () => Promise<number>>) {
  const faults: string[] = [];
  const counts: Record<string, number> = {};
  let isStopped = false;

  const loops = Object.entries(readers).map(async ([name, read]) => {
    for (counts[name] = 0; !isStopped; await sleep(1)) {
      try {
        const count = await read();
        if (!(count >= counts[name])) faults.push(`${name} went from ${counts[name]} to ${count}`);
        counts[name] = count;
      } catch (error) {
        faults.push(`${name} failed: ${error}`);
      }
    }
  });

  async function stop() {
    isStopped = true;
    await Promise.all(loops);
    return faults;
  }
  cleanUp(stop);

  return {
    stop,
    /** Waits until every reader has seen its count grow. */
    async advanced() {
      const before = { ...counts };
      await expect.poll(() => Object.keys(counts).filter((name) => counts[name] <= before[name])).toEqual([]);
    },
  };
}
