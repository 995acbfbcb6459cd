import { setTimeout as sleep } from "node:timers/promises";
import type { MinedEvent } from "./anvil.ts";

export type Arrival = { id: string; at: number };

/** Gives the events that have arrived so far, in the order in which they came. */
export type Observer = () => Arrival[];

const POLL_MS = 100;
const PATIENCE_MS = 30_000;

/** Each event's delay in milliseconds. Throws unless the observer got exactly these events, once and in order. */
export async function delaysOf(observe: Observer, events: MinedEvent[]): Promise<number[]> {
  const deadline = performance.now() + PATIENCE_MS;
  while (observe().length < events.length && performance.now() < deadline) await sleep(POLL_MS);
  const arrivals = observe();
  if (arrivals.length !== events.length)
    throw new Error(`${arrivals.length} events arrived, and ${events.length} were mined.`);
  return events.map(({ id, minedAt }, index) => {
    const arrival = arrivals[index] as Arrival;
    if (arrival.id !== id) throw new Error(`${arrival.id} arrived in the place of ${id}.`);
    return arrival.at - minedAt;
  });
}
