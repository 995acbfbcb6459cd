import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import type { Readable } from "node:stream";

export type Server = {
  /** What the program printed after "Listening on". Rejects if it ends first. */
  address: Promise<string>;
  stdout: Readable;
  exited: Promise<void>;
  stop(): Promise<void>;
};

function announcedAddress(child: ChildProcess, stdout: Readable): Promise<string> {
  return new Promise((resolve, reject) => {
    let output = "";
    stdout.on("data", function read(data) {
      output += data;
      const address = /Listening on (\S+)\s/.exec(output)?.[1];
      if (!address) return;
      // The stream keeps flowing, so a program that logs a lot never blocks on a full pipe.
      stdout.off("data", read);
      resolve(address);
    });
    child.on("error", reject);
    child.on("close", () => reject(new Error(`${child.spawnfile} ended before it listened.`)));
  });
}

/** Starts a program that says where it listens, as anvil and Tidemark both do. */
export function spawnServer(command: string, args: string[], options: SpawnOptions = {}): Server {
  const child = spawn(command, args, { ...options, stdio: ["ignore", "pipe", "inherit"] });
  const exited = new Promise<void>((resolve) => child.on("close", () => resolve()));
  return {
    address: announcedAddress(child, child.stdout),
    stdout: child.stdout,
    exited,
    stop() {
      child.kill();
      return exited;
    },
  };
}
