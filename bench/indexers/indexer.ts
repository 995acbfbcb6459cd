import type { ChainSpec } from "../chain/spec.ts";
import type { Timing } from "../process/time-command.ts";
import type { TableNames } from "../rows/tables.ts";

export type RunContext = {
  chain: ChainSpec;
  rpcUrl: string;
  /** Of a database that is empty before the indexer's first pass. */
  databaseUrl: string;
  budgetSeconds: number;
  timeoutSeconds: number;
};

/** One timed start of an indexer. */
export type Pass = {
  label: string;
  tables: TableNames;
  /** `finished` is false when the time budget ran out first. */
  run(context: RunContext): Promise<Timing & { finished: boolean }>;
};

/** Passes that run in order on one database. */
export type Indexer = Pass[];
