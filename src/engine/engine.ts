import { EventEmitter } from "node:events";
import { openLogCache } from "../backfill/cache.ts";
import { DeepReorgError } from "../chains/evm/identity.ts";
import type { BlockRef } from "../chains/types.ts";
import { position, readPositions, undecoded } from "../database/bookkeeping.ts";
import { identifier } from "../database/database.ts";
import type { AnyDatabase } from "../database/open.ts";
import type { Claim } from "../deployments/claim.ts";
import type { Deployment } from "../deployments/plan.ts";
import type { Project } from "../modules/project.ts";
import type { Table } from "../modules/table.ts";
import { createChainReader } from "./chain-reader.ts";
import { createDispatch } from "./dispatch.ts";
import { followChain } from "./live.ts";
import { openPonder } from "./ponder/open.ts";
import { type PonderChain, runPonder } from "./ponder/run.ts";
import { type ChainProgress, halt } from "./progress.ts";
import { createWriter } from "./writer.ts";

/** Indexes a project into a schema that this process has claimed, from the moment it is created. */
export type Engine = {
  progress: ChainProgress[];
  /** Emits "commit" whenever the tables may have changed. */
  commits: EventEmitter;
  /** Resolves once every chain has been indexed up to its head. */
  caughtUp: Promise<void>;
  /** Rejects on an error that ends indexing. A deep reorg only halts it, so that the service stays up. */
  failure: Promise<never>;
  /** Empties the cache of each chain whose origins were all rejected, and says whether there was one. */
  clearCache(): Promise<boolean>;
  stop(): Promise<void>;
};

/** In the order in which a rollback locks them. The feed reads the position first too, so they cannot deadlock. */
function storedTables({ tables, sources }: Project): Table[] {
  // The feed reads each source by itself, and must not scan past a busy one to find a quiet one.
  const withSourceIndex = (table: Table): Table =>
    table.role === "history" && sources.filter(({ tables }) => tables.includes(table)).length > 1
      ? { ...table, indexed: [...table.indexed, ...table.key.filter(({ field }) => field === "source")] }
      : table;
  return [position, undecoded, ...tables.map(withSourceIndex)];
}

export function createEngine(
  project: Project,
  database: AnyDatabase,
  deployment: Deployment,
  { lease, catalogue }: Claim,
): Engine {
  const { schema, mode } = deployment;
  const commits = new EventEmitter();
  const writer = createWriter(schema, () => commits.emit("commit"));
  const shutdownTasks: (() => Promise<void>)[] = [];
  const onShutdown = (task: () => Promise<void>): void => void shutdownTasks.push(task);

  const chains = project.chains.map((chain) => {
    const sources = project.sources.filter((source) => source.chain === chain);
    const lastRepair = catalogue.chains.find(({ id }) => id === chain.id)?.repairs.at(-1);
    const reader = createChainReader(chain, sources, openLogCache(database, chain.id, lastRepair?.id ?? 0));
    return { reader, dispatch: createDispatch(sources, reader.interests, writer.store) };
  });

  let reject = (_: unknown): void => {};
  const failure = new Promise<never>((_, onRejected) => (reject = onRejected));

  function fail(error: unknown): void {
    const stricken = chains.find(
      ({ reader }) => error instanceof DeepReorgError && reader.chain.name === error.chainName,
    )?.reader;
    // When another origin agrees with the database, it is only this one that is wrong.
    const isOneOrigin =
      stricken?.pool.origins.some(({ rejection }) => rejection === error) &&
      stricken.pool.origins.some(({ head }) => head >= 0);
    if (stricken && !isOneOrigin && mode === "start") halt(stricken.progress, (error as Error).message);
    else reject(error);
  }

  async function catchUp(): Promise<void> {
    const ponder = await openPonder(database, deployment, project.chains, storedTables(project));
    onShutdown(ponder.common.shutdown.kill);
    commits.emit("commit");
    const positions = await readPositions(database.query, schema);

    const heads: Promise<void>[] = [];
    const prepare = async ({ reader, dispatch }: (typeof chains)[number]): Promise<PonderChain> => {
      reader.progress.indexed = positions.get(reader.chain.id);
      let onCaughtUp = (): void => {};
      heads.push(new Promise((resolve) => (onCaughtUp = resolve)));
      return {
        reader,
        settled: await reader.open(),
        onBlock: (block) => writer.index(reader.progress, dispatch, block),
        goLive(deliver) {
          writer.goLive();
          const start = reader.progress.indexed as BlockRef;
          followChain(reader, { start, deliver, onCaughtUp, onShutdown }).catch(fail);
        },
      };
    };
    const prepared = await Promise.all(chains.map(prepare));
    runPonder(ponder, database, prepared, { fence: lease.fence, attempt: writer.attempt }).catch(fail);
    await Promise.all(heads);
    // Without statistics the first queries would ignore the indexes.
    await database.query(`ANALYZE ${project.tables.map(({ name }) => identifier(schema, name))}`);
  }

  return {
    progress: chains.map(({ reader }) => reader.progress),
    commits,
    caughtUp: new Promise((resolve) => void catchUp().then(resolve, fail)),
    failure,

    async clearCache() {
      const readers = chains
        .map(({ reader }) => reader)
        .filter(({ pool }) => pool.origins.every(({ rejection }) => rejection));
      for (const { cache } of readers) await cache.clear();
      return readers.length > 0;
    },

    async stop() {
      for (const { reader } of chains) reader.pool.close();
      await Promise.allSettled(shutdownTasks.map((task) => task()));
    },
  };
}
