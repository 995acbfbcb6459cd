import { createRequire } from "node:module";
import { type Server, spawnServer } from "./server.ts";

export type AnvilOptions = {
  port?: number;
  /** The `finalized` tag trails the latest block by two epochs. */
  slotsInEpoch?: number;
};

/** The package's `anvil` command is a wrapper, and killing a wrapper can leave the node running. */
function anvilBinary(): string {
  const { platform, arch } = process;
  const build = `${platform}-${arch === "x64" ? "amd64" : arch}`;
  const file = platform === "win32" ? "anvil.exe" : "anvil";
  return createRequire(import.meta.url).resolve(`@foundry-rs/anvil-${build}/bin/${file}`);
}

/** An empty chain on loopback that mines a block for each transaction. */
export function spawnAnvil({ port = 0, slotsInEpoch = 1 }: AnvilOptions = {}): Server {
  return spawnServer(anvilBinary(), [
    "--host=127.0.0.1",
    `--port=${port}`,
    `--slots-in-an-epoch=${slotsInEpoch}`,
    // Otherwise anvil writes old states to the home folder. Blocks and logs are all kept.
    "--prune-history=256",
  ]);
}
