import { envio } from "./indexers/envio.ts";
import type { Indexer } from "./indexers/indexer.ts";
import { ponder } from "./indexers/ponder.ts";
import { tidemark } from "./indexers/tidemark.ts";
import { measure, type Results } from "./measure.ts";
import { type IndexerName, parseOptions } from "./options.ts";
import { startProvider } from "./provider/start.ts";
import { describeResults, describeScenario, describeSetup } from "./report.ts";
import { chainFor, SCENARIOS } from "./scenarios.ts";

const INDEXERS: Record<IndexerName, Indexer> = { tidemark, envio: [envio], ponder: [ponder] };

const options = parseOptions();
const limits = { budgetSeconds: options.ponderBudget, timeoutSeconds: options.timeout };
console.log(describeSetup(options.seed, options.scale, options.runs));

for (const scenario of options.scenarios) {
  const chain = chainFor(scenario, options.scale, options.seed);
  console.log(`\n${describeScenario(scenario, chain)}`);
  const provider = await startProvider(chain);
  const results: Results = { measurements: [], problems: [] };

  // Indexers take turns, so that a slow spell on the machine does not fall on one of them alone.
  for (let run = 0; run < options.runs; run++) {
    for (const name of options.indexers) {
      const { measurements, problems } = await measure(INDEXERS[name], chain, provider, limits);
      results.measurements.push(...measurements);
      results.problems.push(...problems);
    }
  }
  provider.stop();

  console.log(`\n${describeResults(results, SCENARIOS[scenario].target)}`);
  if (results.problems.length > 0) process.exitCode = 1;
}
