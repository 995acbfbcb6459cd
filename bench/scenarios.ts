import type { ChainSpec } from "./chain/spec.ts";

export type Scenario = Omit<ChainSpec, "seed"> & {
  /** How many times faster than Envio Tidemark has to be. */
  target: number;
};

export const SCENARIOS = {
  sparse: { blocks: 1_000_000, logs: 100_000, logTimestamps: true, target: 3 },
  "sparse-no-timestamps": { blocks: 1_000_000, logs: 100_000, logTimestamps: false, target: 1.5 },
  dense: { blocks: 10_000, logs: 500_000, logTimestamps: true, target: 1 },
} satisfies Record<string, Scenario>;

export type ScenarioName = keyof typeof SCENARIOS;

export function chainFor(name: ScenarioName, scale: number, seed: number): ChainSpec {
  const { blocks, logs, logTimestamps } = SCENARIOS[name];
  const scaled = (count: number) => Math.max(1, Math.round(count * scale));
  return { seed, blocks: scaled(blocks), logs: scaled(logs), logTimestamps };
}
