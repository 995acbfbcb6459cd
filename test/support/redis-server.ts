import { spawn } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { freePort } from "./net.ts";

export const REDIS_INSTALL_HINT = "install Redis (Debian: apt-get install redis-server)";

/** The path of `redis-server`. */
export const findRedis = () =>
  (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, "redis-server"))
    .find((path) => existsSync(path));

/** Resolves, once the server takes connections, with a function that kills it. */
function launch(program: string, args: string[]) {
  const child = spawn(program, args, { stdio: ["ignore", "pipe", "pipe"] });
  const closed = new Promise((resolve) => child.on("close", resolve));
  const killNow = () => child.kill("SIGKILL");
  process.on("exit", killNow);
  void closed.then(() => process.off("exit", killNow));

  async function kill() {
    killNow();
    await closed;
  }

  return new Promise<() => Promise<void>>((resolve, reject) => {
    let output = "";
    child.on("error", reject);
    child.stderr.on("data", (data) => (output += data));
    child.stdout.on("data", (data) => {
      output += data;
      if (/ready to accept connections/i.test(output)) resolve(kill);
    });
    void closed.then(() => reject(new Error(`redis-server did not start:\n${output}`)));
  });
}

/**
 * A throwaway server on loopback, which writes a snapshot only on `SAVE`.
 * `settings` are further arguments, such as `["--requirepass", "secret"]`.
 */
export async function startRedis(settings: string[] = []) {
  const program = findRedis();
  if (!program) throw new Error(`No Redis server found: ${REDIS_INSTALL_HINT}.`);
  const folder = mkdtempSync(join(tmpdir(), "tidemark-redis-"));
  const port = await freePort();
  const args = ["--port", String(port), "--bind", "127.0.0.1", "--dir", folder, "--save", "", ...settings];
  const removeFolder = () => rmSync(folder, { recursive: true, force: true });

  let kill = await launch(program, args).catch((error) => {
    removeFolder();
    throw error;
  });
  return {
    port,
    url: `redis://127.0.0.1:${port}`,
    /** A crash: whatever was not saved is lost. */
    kill: () => kill(),
    /** Kills it if it runs, and starts it on the same port with its last snapshot, or empty. */
    async restart() {
      await kill();
      kill = await launch(program, args);
    },
    async stop() {
      await kill();
      removeFolder();
    },
  };
}
