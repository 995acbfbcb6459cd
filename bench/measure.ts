import { startPostgres } from "../test/support/postgres-server.ts";
import type { ChainSpec } from "./chain/spec.ts";
import type { Indexer, Pass, RunContext } from "./indexers/indexer.ts";
import { cleanUpAtExit } from "./process/cleanup.ts";
import type { Timing } from "./process/time-command.ts";
import type { Usage } from "./provider/server.ts";
import type { Provider } from "./provider/start.ts";
import { expectedChecksums } from "./rows/expected.ts";
import { readStoredRows } from "./rows/stored.ts";
import { describeDifferences } from "./rows/tables.ts";

export type Measurement = Timing & {
  pass: Pass;
  finished: boolean;
  usage: Usage;
  /** History rows committed. */
  events: number;
  lastBlock: number;
};

/** A pass that failed or wrote wrong rows gives a problem and no measurement: its time would mean nothing. */
export type Results = { measurements: Measurement[]; problems: string[] };

export type TimeLimits = Pick<RunContext, "budgetSeconds" | "timeoutSeconds">;

async function measurePass(pass: Pass, context: RunContext, provider: Provider): Promise<Measurement> {
  const { chain, databaseUrl } = context;
  await provider.takeUsage();
  const outcome = await pass.run(context);
  const usage = await provider.takeUsage();

  const { checksums, lastBlock } = await readStoredRows(databaseUrl, pass.tables);
  const expected = expectedChecksums(chain, outcome.finished ? chain.blocks : lastBlock);
  const differences = describeDifferences(checksums, expected);
  if (differences.length > 0) throw new Error(`Its rows disagree with the chain: ${differences.join("; ")}.`);
  return { ...outcome, pass, usage, lastBlock, events: checksums.transfer.rows + checksums.approval.rows };
}

/** Runs an indexer once, on a Postgres server of its own so that it inherits no vacuum or checkpoint work. */
export async function measure(
  indexer: Indexer,
  chain: ChainSpec,
  provider: Provider,
  limits: TimeLimits,
): Promise<Results> {
  const postgres = await startPostgres();
  const stopPostgres = cleanUpAtExit(postgres.stop);
  const context = { chain, rpcUrl: provider.url, databaseUrl: postgres.url(), ...limits };
  const results: Results = { measurements: [], problems: [] };
  for (const pass of indexer) {
    try {
      const measurement = await measurePass(pass, context, provider);
      console.error(`  ${pass.label}: ${measurement.seconds.toFixed(1)} s`);
      results.measurements.push(measurement);
    } catch (error) {
      console.error(`  ${pass.label}: failed`);
      results.problems.push(`${pass.label} FAILED. ${(error as Error).message}`);
      break;
    }
  }
  stopPostgres();
  return results;
}
