import { fork } from "node:child_process";
import { once } from "node:events";
import type { ChainSpec } from "../chain/spec.ts";
import { cleanUpAtExit } from "../process/cleanup.ts";
import type { Usage } from "./server.ts";

export type Provider = {
  url: string;
  /** What was asked of the provider since the last call. */
  takeUsage(): Promise<Usage>;
  stop(): void;
};

export async function startProvider(chain: ChainSpec): Promise<Provider> {
  const child = fork(new URL("./main.ts", import.meta.url), [JSON.stringify(chain)]);
  const stop = cleanUpAtExit(() => child.kill());
  const exited = once(child, "exit").then(() => Promise.reject(new Error("The provider exited.")));
  const nextMessage = async <T>() => (await Promise.race([once(child, "message"), exited]))[0] as T;

  const port = await nextMessage<number>();
  return {
    url: `http://127.0.0.1:${port}`,
    takeUsage() {
      child.send("usage");
      return nextMessage<Usage>();
    },
    stop,
  };
}
