import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { watchFile } from "node:fs";
import { relative } from "node:path";
import { declarationPath, envFiles } from "../declaration/environment.ts";
import { log } from "../shared/log.ts";
import { watchForResets } from "./chain-reset.ts";
import { handleExit } from "./exit.ts";

const WATCH_INTERVAL_MS = 250;

/** Runs `start` in a child process, and again whenever a file that it read changes or a local chain is reset. */
export function dev({ config }: { config?: string }): void {
  const file = declarationPath(config);
  const watched = new Set<string>();
  let child: ChildProcess | undefined;
  let restarting: Promise<void> | undefined;
  let chainWatch = new AbortController();

  async function stop(): Promise<void> {
    chainWatch.abort();
    const running = child;
    child = undefined;
    if (running?.kill()) await once(running, "exit");
  }

  function run(): void {
    const started = fork(process.argv[1] as string, ["start", "--dev", "--config", file]);
    child = started;
    started.on("message", (path) => watch(String(path)));
    started.on("exit", (code) => {
      if (child === started && code !== 0) log.info("Waiting for a change to try again");
    });
    chainWatch = new AbortController();
    watchForResets(file, chainWatch.signal, (chain) => restart(`${chain} was reset`));
  }

  function restart(reason: string): void {
    if (restarting) return;
    log.info(`${reason}; restarting`);
    restarting = stop().then(() => {
      restarting = undefined;
      run();
    });
  }

  function watch(path: string): void {
    if (watched.has(path)) return;
    watched.add(path);
    // Polling also sees a file that is created later, or saved by renaming another over it.
    watchFile(path, { interval: WATCH_INTERVAL_MS }, (now, before) => {
      if (now.mtimeMs !== before.mtimeMs) restart(`${relative(".", path)} changed`);
    });
  }

  handleExit().defer(async () => {
    // Otherwise the child that is being replaced would outlive this process, and keep the port.
    await restarting;
    await stop();
  });
  for (const path of [file, ...envFiles(file)]) watch(path);
  run();
}
