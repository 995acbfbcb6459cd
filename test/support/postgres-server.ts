import { execFileSync } from "node:child_process";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { freePort } from "./net.ts";

export const POSTGRES_INSTALL_HINT = "install Postgres 14 or newer (Debian: apt-get install postgresql)";

/** The folder that holds `initdb` and `pg_ctl`. Debian keeps it off the PATH. */
export function findPostgres() {
  const debian = "/usr/lib/postgresql";
  const versions = existsSync(debian) ? readdirSync(debian).sort((a, b) => Number(b) - Number(a)) : [];
  return [...versions.map((v) => join(debian, v, "bin")), ...(process.env.PATH ?? "").split(delimiter)].find(
    (folder) => existsSync(join(folder, "initdb")) && existsSync(join(folder, "pg_ctl")),
  );
}

/** A throwaway server on loopback. `settings` are `name=value` pairs on top of Postgres's defaults. */
export async function startPostgres(settings: string[] = []) {
  const binaries = findPostgres();
  if (!binaries) throw new Error(`No Postgres server found: ${POSTGRES_INSTALL_HINT}.`);
  const folder = mkdtempSync(join(tmpdir(), "tidemark-postgres-"));
  // Postgres refuses to run as root.
  const owner = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : undefined;
  if (owner) chownSync(folder, owner.uid, owner.gid);
  const run = (program: string, ...args: string[]) =>
    execFileSync(join(binaries, program), ["-D", "data", ...args], { ...owner, cwd: folder, stdio: "pipe" });

  const port = await freePort();
  const options = [`port=${port}`, "listen_addresses=127.0.0.1", "unix_socket_directories=", ...settings];
  run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync");
  const start = () =>
    void run("pg_ctl", "-l", "server.log", "-o", options.map((option) => `-c ${option}`).join(" "), "start");
  const shutDown = (mode: "fast" | "immediate") => void run("pg_ctl", "-m", mode, "stop");
  start();
  return {
    port,
    url: (database = "postgres") => `postgres://postgres@127.0.0.1:${port}/${database}`,
    /** Keeps the data for `start`. `immediate` is a crash, which the next start recovers from. */
    shutDown,
    start,
    stop() {
      if (existsSync(join(folder, "data", "postmaster.pid"))) shutDown("immediate");
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
