import { EventEmitter } from "node:events";
import { createCacheSchema, openLogCache } from "../backfill/cache.ts";
import type { BlockRef, Header } from "../chains/types.ts";
import {
  position,
  readPositions,
  readUndecoded,
  type UndecodedCount,
  undecoded,
} from "../database/bookkeeping.ts";
import { identifier } from "../database/database.ts";
import type { Embedded } from "../database/embedded.ts";
import type { Postgres } from "../database/postgres.ts";
import type { Project } from "../modules/project.ts";
import type { Table } from "../modules/table.ts";
import { type ChainReader, createChainReader } from "./chain-reader.ts";
import type { Deployment } from "./deployment.ts";
import { createDispatch } from "./dispatch.ts";
import { requireSameHistory } from "./history-check.ts";
import { followChain } from "./live.ts";
import { openPonder } from "./ponder/open.ts";
import { type PonderChain, runPonder } from "./ponder/run.ts";
import type { ChainProgress } from "./progress.ts";
import { publishViews } from "./views.ts";
import { createWriter } from "./writer.ts";

export type Engine = {
  progress: ChainProgress[];
  /** `starting` until the tables exist, and `ready` once every chain has reached its head. */
  readonly phase: "starting" | "indexing" | "ready";
  /** Emits "commit" whenever the tables may have changed. */
  commits: EventEmitter;
  undecoded(): Promise<UndecodedCount[]>;
  /** Resolves when the engine is ready. `onFailure` hears of any error that ends indexing later. */
  start(onFailure: (error: unknown) => void): Promise<void>;
  stop(): Promise<void>;
};

/** The newest block that no reorg may replace, and so the last that is backfilled and cached. */
async function findSettledBlock(reader: ChainReader, isDev: boolean): Promise<Header> {
  await reader.pool.open();
  const head = await reader.bestHead();
  await requireSameHistory(reader, isDev);
  const settled = Math.min(head.number - reader.chain.reorgWindow, reader.lastBlock);
  return reader.header(Math.max(settled, reader.progress.indexed?.number ?? 0));
}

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
  database: Postgres | Embedded,
  deployment: Deployment,
): Engine {
  const { schema, isDev } = deployment;
  const commits = new EventEmitter();
  const writer = createWriter(schema, () => commits.emit("commit"));
  const shutdownTasks: (() => Promise<void>)[] = [];
  let phase: Engine["phase"] = "starting";

  const chains = project.chains.map((chain) => {
    const sources = project.sources.filter((source) => source.chain === chain);
    const reader = createChainReader(chain, sources, openLogCache(database, chain.id));
    return { reader, dispatch: createDispatch(sources, reader.interests, writer.store) };
  });

  async function catchUp(onFailure: (error: unknown) => void): Promise<void> {
    await createCacheSchema(database);
    const ponder = await openPonder(database, deployment, project.chains, storedTables(project));
    commits.emit("commit");
    shutdownTasks.push(ponder.common.shutdown.kill);
    const positions = await readPositions(database.query, schema);
    phase = "indexing";

    const heads: Promise<void>[] = [];
    const prepare = async ({ reader, dispatch }: (typeof chains)[number]): Promise<PonderChain> => {
      reader.progress.indexed = positions.get(reader.chain.id);
      const settled = await findSettledBlock(reader, isDev);
      let onCaughtUp = (): void => {};
      heads.push(new Promise((resolve) => (onCaughtUp = resolve)));
      return {
        reader,
        settled,
        onBlock: (block) => writer.index(reader.progress, dispatch, block),
        goLive(deliver) {
          writer.goLive();
          const start = reader.progress.indexed as BlockRef;
          const onShutdown = (task: () => Promise<void>): void => void shutdownTasks.push(task);
          followChain(reader, { start, deliver, onCaughtUp, onShutdown }).catch(onFailure);
        },
      };
    };
    runPonder(ponder, database, await Promise.all(chains.map(prepare)), writer.attempt).catch(onFailure);
    await Promise.all(heads);
  }

  return {
    progress: chains.map(({ reader }) => reader.progress),
    commits,
    get phase() {
      return phase;
    },
    undecoded: () => readUndecoded(database, schema),

    async start(onFailure) {
      await catchUp(onFailure);
      // Without statistics the first queries would ignore the indexes.
      await database.query(`ANALYZE ${project.tables.map(({ name }) => identifier(schema, name))}`);
      // A development run must not take the views from a real deployment in the same database.
      if (!isDev) await publishViews(database, schema, project.tables);
      phase = "ready";
    },

    async stop() {
      await Promise.allSettled(shutdownTasks.map((task) => task()));
    },
  };
}
