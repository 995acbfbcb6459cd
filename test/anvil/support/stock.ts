import { join } from "node:path";
import { freePort } from "../../support/net.ts";
import { clientOf, REPOSITORY, runNode } from "../../support/tidemark.ts";

/** Starts unmodified Ponder in the checkout, on the declaration in the folder. */
export async function startStockPonder(folder: string, variables: Record<string, string>) {
  const env = {
    TIDEMARK_CONFIG: join(folder, "indexer.yaml"),
    PORT: String(await freePort()),
    PONDER_TELEMETRY_DISABLED: "1",
    ...variables,
  };
  const args = ["node_modules/.bin/ponder", "start", "--schema", "stock", "--hostname", "127.0.0.1"];
  return clientOf(runNode(args, REPOSITORY, env), env);
}
