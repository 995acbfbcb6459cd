import { join } from "node:path";
import { freePort } from "../../test/support/net.ts";
import type { Command } from "../process/start-command.ts";
import { timeCommand } from "../process/time-command.ts";
import type { Pass } from "./indexer.ts";
import { isReady, probe, REPOSITORY, tablesIn, writeDeclaration } from "./project.ts";

type Status = { bench?: { block?: { number: number } } };

const SCHEMA = "bench";

export function ponderCommand(schema: string, cwd: string, env: Command["env"]): Command {
  return {
    program: join(REPOSITORY, "node_modules/.bin/ponder"),
    args: ["start", "--schema", schema, "--hostname", "127.0.0.1"],
    cwd,
    env: { ...env, PONDER_TELEMETRY_DISABLED: "1" },
  };
}

/** Ponder's `/ready` is 200 before it has indexed the last few blocks, so its position decides. */
async function hasReached(port: number, head: number): Promise<boolean> {
  if (!(await isReady(port))) return false;
  const status: Status = JSON.parse((await probe(port, "/status")) ?? "{}");
  return status.bench?.block?.number === head;
}

/** At full scale it would need hours, so it is stopped when its budget runs out. */
export const ponder: Pass = {
  label: "Stock Ponder",
  tables: tablesIn(SCHEMA),
  async run({ chain, rpcUrl, databaseUrl, budgetSeconds }) {
    const port = await freePort();
    const env = { TIDEMARK_CONFIG: writeDeclaration(rpcUrl), DATABASE_URL: databaseUrl, PORT: String(port) };
    const command = ponderCommand(SCHEMA, REPOSITORY, env);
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
