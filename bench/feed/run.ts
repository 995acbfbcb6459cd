import { Command } from "commander";
import { describeMachine } from "../format.ts";
import { positive, subsetOf, uint32 } from "../option-parsers.ts";
import { cleanUpAfter } from "../process/cleanup.ts";
import type { Case, Settings } from "./case.ts";
import { drain } from "./drain/drain.ts";
import { pump } from "./drain/pump.ts";
import { fanout } from "./live/fanout.ts";
import { latency } from "./live/latency.ts";
import { scale } from "./scale/scale.ts";

const CASES = { drain, scale, pump, latency, fanout } satisfies Record<string, Case>;

const { cases, ...settings } = new Command("npm run bench:feed --")
  .description("Measure the feed: draining, large tables, the pump, live latency and many subscribers.")
  .addOption(subsetOf("--cases <names...>", "cases to run", Object.keys(CASES)))
  .option("--scale <factor>", "multiplies rows, mined blocks and subscribers", positive, 1)
  .option("--seed <number>", "seed of the chain", uint32, 1)
  .parse()
  .opts<Settings & { cases: (keyof typeof CASES)[] }>();

console.log(describeMachine());
console.log(`Seed ${settings.seed}, scale ${settings.scale}.`);
if (settings.scale !== 1) console.log("The targets are set for scale 1.");

for (const name of cases) {
  const started = performance.now();
  try {
    console.log(`\n${name}: ${await cleanUpAfter(() => CASES[name](settings))}`);
  } catch (error) {
    console.log(`\n${name} FAILED. ${(error as Error).message}`);
    process.exitCode = 1;
  }
  console.error(`  ${name} took ${((performance.now() - started) / 1000).toFixed(0)} s`);
}
