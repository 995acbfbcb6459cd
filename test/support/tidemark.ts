import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { cleanUp } from "./cleanup.ts";
import { freePort } from "./net.ts";

export const REPOSITORY = fileURLToPath(new URL("../..", import.meta.url));

type Env = Record<string, string | undefined>;

/** Runs Node with only the given environment, and collects what it prints. */
export function runNode(args: string[], cwd: string, env: Env = {}) {
  const { PATH, HOME, TMPDIR } = process.env;
  const child = spawn(process.execPath, args, { cwd, env: { PATH, HOME, TMPDIR, ...env } });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (data) => (output += data));
  const exited = once(child, "close").then(([code]) => code as number | null);
  const stop = (signal: NodeJS.Signals = "SIGTERM") => {
    child.kill(signal);
    return exited;
  };
  cleanUp(stop);
  return { child, exited, stop, output: () => output };
}

export const runCommand = (folder: string, args: string[], env?: Env) =>
  runNode([`${REPOSITORY}bin/tidemark.js`, ...args], folder, env);

/** A client for the API of a process that `runNode` started. It sends the first of `env.API_KEYS`. */
export function clientOf(running: ReturnType<typeof runNode>, env: Env) {
  const url = `http://127.0.0.1:${env.PORT}`;
  const key = env.API_KEYS?.split(",")[0];
  const request = (path: string, init: RequestInit = {}) =>
    fetch(url + path, {
      ...init,
      headers: { ...(key && { authorization: `Bearer ${key}` }), ...init.headers },
    });
  const json = async (path: string, init?: RequestInit) =>
    JSON.parse(await (await request(path, init)).text());

  async function until(what: string, isDone: () => Promise<boolean>, timeoutMs = 60_000) {
    const deadline = Date.now() + timeoutMs;
    while (!(await isDone().catch(() => false))) {
      const hasExited = running.child.exitCode !== null || running.child.signalCode !== null;
      if (hasExited || Date.now() > deadline) throw new Error(`Never ${what}. Output:\n${running.output()}`);
      await sleep(40);
    }
  }

  return {
    ...running,
    url,
    request,
    json,
    until,
    ready: () => until("ready", async () => (await request("/ready")).ok),
    /** Waits until the chain's rows reach the block. */
    indexed: (chain: string, block: number) =>
      until(`reached block ${block}`, async () => (await json("/status"))[chain].block.number >= block),
    graphql: (query: string, variables?: object) =>
      json("/graphql", { method: "POST", body: JSON.stringify({ query, variables }) }),
    /** Every row of a table, through the REST route. */
    async rows(table: string, query = "") {
      const rows = [];
      for (let cursor = ""; cursor !== null; ) {
        const page = await json(`/v1/tables/${table}?limit=1000&cursor=${cursor}&${query}`);
        if (page.error) throw new Error(page.error.message);
        rows.push(...page.items);
        cursor = page.cursor;
      }
      return rows;
    },
  };
}

/** Starts the command in a user's folder, on a free port. It does not wait for readiness. */
export async function startTidemark(folder: string, env: Env = {}, args = ["start"]) {
  const withPort = { PORT: String(await freePort()), ...env };
  return clientOf(runCommand(folder, args, withPort), withPort);
}

export type Tidemark = Awaited<ReturnType<typeof startTidemark>>;
