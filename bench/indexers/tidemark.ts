import { dirname, join } from "node:path";
import { freePort } from "../../test/support/net.ts";
import { timeCommand } from "../process/time-command.ts";
import type { Indexer, Pass } from "./indexer.ts";
import { probe, REPOSITORY, tablesIn, writeDeclaration } from "./project.ts";

function deployment(label: string, schema: string): Pass {
  return {
    label,
    tables: tablesIn(schema),
    async run({ rpcUrl, databaseUrl, timeoutSeconds }) {
      const port = await freePort();
      const command = {
        program: process.execPath,
        args: [join(REPOSITORY, "bin/tidemark.js"), "start", "--schema", schema],
        cwd: dirname(writeDeclaration(rpcUrl)),
        env: { DATABASE_URL: databaseUrl, PORT: String(port) },
      };
      const isReady = async () => (await probe(port, "/ready")) !== undefined;
      return { ...(await timeCommand(command, isReady, timeoutSeconds)), finished: true };
    },
  };
}

export const tidemarkCold: Pass = deployment("Tidemark", "bench");

/** The redeploy finds the RPC cache that the cold start left in the database. */
export const tidemark: Indexer = [tidemarkCold, deployment("Tidemark redeploy", "redeploy")];
