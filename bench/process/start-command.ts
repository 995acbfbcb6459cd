import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { cleanUpAtExit } from "./cleanup.ts";
import { watchMemory } from "./memory.ts";

export type Command = { program: string; args: string[]; cwd: string; env: Record<string, string> };

/** When a wait ends: at a clean exit, or when a check on the running process first passes. */
export type Finish = "exit" | ((elapsedSeconds: number) => Promise<boolean>);

export type Running = {
  elapsedSeconds(): number;
  /** Rejects if the process ends first, or once it has run for `timeoutSeconds`. */
  waitFor(finish: Finish, timeoutSeconds: number): Promise<void>;
  /** Ends the sampling of its memory, and gives the peak. */
  takePeakBytes(): number | undefined;
  stop(): Promise<void>;
};

const POLL_MS = 50;
const SHUTDOWN_MS = 15_000;
const OUTPUT_KEPT = 4_000;

function killGroup(pid: number): void {
  try {
    process.kill(-pid, "SIGKILL");
  } catch {
    // Every process in it has already ended.
  }
}

/** Starts a command. None of its processes outlives `stop` or this process. */
export async function startCommand(command: Command): Promise<Running> {
  // Nothing else is inherited, so the caller's keys, database and Node options cannot reach an indexer.
  const { PATH, HOME, TMPDIR } = process.env;
  const started = performance.now();
  const elapsed = () => (performance.now() - started) / 1000;
  const child = spawn(command.program, command.args, {
    cwd: command.cwd,
    env: { PATH, HOME, TMPDIR, ...command.env },
    stdio: ["ignore", "pipe", "pipe"],
    detached: true,
  });
  await once(child, "spawn");
  const pid = child.pid as number;
  const stopWatching = watchMemory(pid);
  const kill = cleanUpAtExit(() => {
    stopWatching();
    killGroup(pid);
  });
  const exited = once(child, "exit");

  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (chunk) => {
      output = (output + chunk).slice(-OUTPUT_KEPT);
    });
  }
  const failure = (what: string) => new Error(`${what}. Its last output:\n${output}`);

  return {
    elapsedSeconds: elapsed,
    async waitFor(finish, timeoutSeconds) {
      while (!(finish === "exit" ? child.exitCode === 0 : await finish(elapsed()))) {
        const status = child.exitCode ?? child.signalCode;
        if (status !== null) throw failure(`It exited (${status}) before it had finished`);
        if (elapsed() > timeoutSeconds) throw failure(`It had not finished after ${timeoutSeconds} s`);
        await Promise.race([exited, sleep(POLL_MS)]);
      }
    },
    takePeakBytes: stopWatching,
    async stop() {
      child.kill("SIGTERM");
      await Promise.race([exited, sleep(SHUTDOWN_MS, undefined, { ref: false })]);
      kill();
      await exited;
    },
  };
}
