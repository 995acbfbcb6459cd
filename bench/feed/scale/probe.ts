import { isDeepStrictEqual } from "node:util";
import { median } from "../../statistics.ts";
import type { Deployment } from "./deployment.ts";

/** Sends the request, checks the answer and gives the milliseconds that it took. */
export type Sampler = (sample: number) => Promise<number>;

/** One request that is timed on each deployment. */
export type Probe = {
  label: string;
  isExpectedToGrow?: boolean;
  prepare(deployment: Deployment): Promise<Sampler>;
};

const MOST_SAMPLES = 51;
const FEWEST_SAMPLES = 3;
const BUDGET_MS = 4_000;

export async function timed<T>(request: () => Promise<T>): Promise<[answer: T, milliseconds: number]> {
  const started = performance.now();
  return [await request(), performance.now() - started];
}

export function checkAnswer(actual: unknown, expected: unknown): void {
  if (!isDeepStrictEqual(actual, expected)) throw new Error("The answer disagrees with the tables.");
}

/** The median time on each deployment. They take turns, so that a slow spell on the machine falls on all. */
export async function measureProbe(probe: Probe, deployments: Deployment[]): Promise<number[]> {
  const runs = [];
  for (const deployment of deployments) {
    const take = await probe.prepare(deployment);
    // Not counted: it warms the caches.
    await take(0);
    runs.push({ take, samples: [] as number[] });
  }
  const deadline = performance.now() + BUDGET_MS;
  for (let sample = 1; sample <= MOST_SAMPLES; sample++) {
    for (const { take, samples } of runs) samples.push(await take(sample));
    if (sample >= FEWEST_SAMPLES && performance.now() > deadline) break;
  }
  return runs.map(({ samples }) => median(samples));
}
