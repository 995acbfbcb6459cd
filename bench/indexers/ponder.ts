import { join } from "node:path";
import { freePort } from "../../test/support/net.ts";
import { timeCommand } from "../process/time-command.ts";
import type { Pass } from "./indexer.ts";
import { probe, REPOSITORY, tablesIn, writeDeclaration } from "./project.ts";

type Status = { bench?: { block?: { number: number } } };

const SCHEMA = "bench";

/** Ponder's `/ready` is 200 before it has indexed the last few blocks, so its position decides. */
async function hasReached(port: number, head: number): Promise<boolean> {
  if ((await probe(port, "/ready")) === undefined) return false;
  const status: Status = JSON.parse((await probe(port, "/status")) ?? "{}");
  return status.bench?.block?.number === head;
}

/** At full scale it would need hours, so it is stopped when its budget runs out. */
export const ponder: Pass = {
  label: "Stock Ponder",
  tables: tablesIn(SCHEMA),
  async run({ chain, rpcUrl, databaseUrl, budgetSeconds }) {
    const port = await freePort();
    const command = {
      program: join(REPOSITORY, "node_modules/.bin/ponder"),
      args: ["start", "--schema", SCHEMA, "--hostname", "127.0.0.1"],
      cwd: REPOSITORY,
      env: {
        TIDEMARK_CONFIG: writeDeclaration(rpcUrl),
        DATABASE_URL: databaseUrl,
        PORT: String(port),
        PONDER_TELEMETRY_DISABLED: "1",
      },
    };
    let finished = false;
    const shouldStop = async (elapsedSeconds: number) => {
      if (elapsedSeconds >= budgetSeconds) return true;
      finished = await hasReached(port, chain.blocks);
      return finished;
    };
    const timing = await timeCommand(command, shouldStop, Number.POSITIVE_INFINITY);
    return { ...timing, finished };
  },
};
