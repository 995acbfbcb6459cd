import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { artifacts } from "./artifacts.ts";
import type { Market } from "./market.ts";
import { type Server, spawnServer } from "./server.ts";

const COMMAND = fileURLToPath(new URL("../bin/tidemark.js", import.meta.url));

/** Makes a project in the folder and starts it there, on the embedded database and on loopback. */
export function spawnTidemark(folder: string, rpcUrl: string, { token, factory }: Market): Server {
  copyFileSync(new URL("indexer.yaml", import.meta.url), join(folder, "indexer.yaml"));
  for (const [name, { abi }] of Object.entries(artifacts))
    writeFileSync(join(folder, `${name}.json`), JSON.stringify(abi));

  // Nothing else is inherited, so settings that are meant for a real deployment cannot reach the demo.
  const { PORT, TMPDIR } = process.env;
  const env = { PORT, TMPDIR, RPC_URL: rpcUrl, TOKEN: token.address, FACTORY: factory.address };
  return spawnServer(process.execPath, [COMMAND, "start"], { cwd: folder, env });
}
