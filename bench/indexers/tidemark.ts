import { dirname, join } from "node:path";
import { freePort } from "../../test/support/net.ts";
import type { Command } from "../process/start-command.ts";
import { timeCommand } from "../process/time-command.ts";
import type { Indexer, Pass } from "./indexer.ts";
import { isReady, REPOSITORY, tablesIn, writeDeclaration } from "./project.ts";

export function tidemarkCommand(args: string[], cwd: string, env: Command["env"]): Command {
  return { program: process.execPath, args: [join(REPOSITORY, "bin/tidemark.js"), ...args], cwd, env };
}

function deployment(label: string, schema: string): Pass {
  return {
    label,
    tables: tablesIn(schema),
    async run({ rpcUrl, databaseUrl, timeoutSeconds }) {
      const port = await freePort();
      const env = { DATABASE_URL: databaseUrl, PORT: String(port) };
      const command = tidemarkCommand(["start", "--schema", schema], dirname(writeDeclaration(rpcUrl)), env);
      return { ...(await timeCommand(command, () => isReady(port), timeoutSeconds)), finished: true };
    },
  };
}

export const tidemarkCold: Pass = deployment("Tidemark", "bench");

/** The redeploy finds the RPC cache that the cold start left in the database. */
export const tidemark: Indexer = [tidemarkCold, deployment("Tidemark redeploy", "redeploy")];
