import pg from "pg";
import { expect, vi } from "vitest";
import { traffic, WINDOW } from "../feed/fixture.ts";
import { cleanUp } from "../support/cleanup.ts";
import { atHeadOf } from "../support/consumer.ts";
import { expectCanonical } from "../support/erc20.ts";
import { createFolder } from "../support/folder.ts";
import { MockChain, TOKEN } from "../support/mock-chain.ts";
import { type Behaviour, serveChain } from "../support/mock-rpc.ts";
import { createDatabase } from "../support/postgres.ts";
import { runCommand, startTidemark, type Tidemark } from "../support/tidemark.ts";

// A test starts up to a dozen processes, which takes minutes on a busy machine.
vi.setConfig({ testTimeout: 240_000 });

/** For a wait that includes the start of a process. */
export const STARTUP = { timeout: 90_000 };

export const token = { module: "erc20", address: TOKEN };

export type Build = { sources?: Record<string, object>; behaviour?: Behaviour };
type Launch = Build & { args?: string[] };

export const declarationOf = (rpc: string, sources: Record<string, object> = { token }) => ({
  chains: { main: { id: 999, rpc, finality: "latest", reorgWindow: WINDOW, pollIntervalMs: 50 } },
  sources: Object.fromEntries(
    Object.entries(sources).map(([name, source]) => [name, { chain: "main", ...source }]),
  ),
});

/** A connection that stays open, to hold a lock or to read in a loop. */
export async function connect(url: string) {
  const client = new pg.Client(url);
  await client.connect();
  cleanUp(() => client.end());
  return client;
}

/** A chain and an empty database, for deployments that are started by name as Railway does it. */
export async function createStage(blocks = 60) {
  const main = new MockChain().mineMany(blocks, traffic);
  const database = await createDatabase();
  const env = { DATABASE_URL: database.url };
  const column = async (text: string, params?: unknown[]) =>
    (await database.query(text, params)).map((row) => Object.values(row)[0]);

  /** Does not wait for readiness. */
  async function launch(id: string, { sources, behaviour, args }: Launch = {}) {
    const origin = await serveChain(main, behaviour);
    const folder = createFolder({ "indexer.yaml": declarationOf(origin.url, sources) });
    return { ...(await startTidemark(folder, { ...env, RAILWAY_DEPLOYMENT_ID: id }, args)), origin };
  }

  return {
    main,
    database,
    column,
    launch,

    async deploy(id: string, options?: Launch) {
      const tidemark = await launch(id, options);
      await tidemark.ready();
      return tidemark;
    },

    /** Runs a command to its end, in a folder without a declaration. */
    async command(...args: string[]) {
      const running = runCommand(createFolder(), args, env);
      return { code: await running.exited, output: running.output() };
    },

    /** The schemas that the stable views read from, by Postgres's own account. */
    viewed: () =>
      column(
        "SELECT DISTINCT table_schema FROM information_schema.view_table_usage WHERE view_schema = 'tidemark'",
      ),

    /** Saves waiting for a silent writer's heartbeat to grow old. */
    ageHeartbeat: (schema: string, age = "1 minute") =>
      database.query(
        "UPDATE tidemark_control.deployment SET heartbeat_at = now() - $2::interval WHERE schema = $1",
        [schema, age],
      ),

    async expectExactRows(tidemark: Tidemark) {
      await atHeadOf(tidemark, { main });
      const logs = main.logs().filter(({ address }) => address === TOKEN);
      await expectCanonical(tidemark, main, logs);
    },
  };
}

export type Stage = Awaited<ReturnType<typeof createStage>>;

export const untilLogged = (tidemark: Tidemark, text: string) =>
  expect.poll(tidemark.output, STARTUP).toContain(text);

export const readiness = async (tidemark: Tidemark) => (await tidemark.request("/ready")).status;

export function freeze({ child }: Tidemark) {
  child.kill("SIGSTOP");
  // A stopped process would not act on the SIGTERM that ends it.
  cleanUp(() => child.kill("SIGCONT"));
}

/** Waits until the schema's writer is held up by a lock on its position. */
export function untilBlocked({ column }: Stage, schema: string) {
  const waiting = `SELECT pid FROM pg_locks JOIN pg_database ON oid = database
    WHERE NOT granted AND datname = current_database() AND relation = '${schema}._position'::regclass`;
  return expect.poll(() => column(waiting)).toHaveLength(1);
}

/** Catches the writer in the transaction of a new block, and returns the way to let it go on. */
export async function stallWriter(stage: Stage, schema: string) {
  const blocker = await connect(stage.database.url);
  await blocker.query(`BEGIN; LOCK TABLE ${schema}._position IN SHARE MODE`);
  stage.main.mineMany(1, traffic);
  await untilBlocked(stage, schema);
  return () => blocker.query("COMMIT");
}
