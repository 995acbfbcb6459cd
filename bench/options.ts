import { Command } from "commander";
import { positive, subsetOf, uint32, whole } from "./option-parsers.ts";
import { SCENARIOS, type ScenarioName } from "./scenarios.ts";

const INDEXER_NAMES = ["tidemark", "envio", "ponder"] as const;
export type IndexerName = (typeof INDEXER_NAMES)[number];

export type Options = {
  scenarios: ScenarioName[];
  indexers: IndexerName[];
  runs: number;
  scale: number;
  seed: number;
  ponderBudget: number;
  timeout: number;
};

export function parseOptions(): Options {
  return new Command("npm run bench --")
    .description("Time a cold backfill by Tidemark, Envio and stock Ponder on one seeded local chain.")
    .addOption(subsetOf("--scenarios <names...>", "scenarios to run", Object.keys(SCENARIOS)))
    .addOption(subsetOf("--indexers <names...>", "indexers to run", INDEXER_NAMES))
    .option("--runs <count>", "runs of each indexer; medians are reported", whole, 1)
    .option("--scale <factor>", "multiplies blocks and logs", positive, 1)
    .option("--seed <number>", "seed of the chain", uint32, 1)
    .option("--ponder-budget <seconds>", "when stock Ponder is stopped", positive, 45)
    .option("--timeout <seconds>", "when a run of Tidemark or Envio counts as failed", positive, 1800)
    .parse()
    .opts<Options>();
}
