// What Tidemark and stock Ponder share: they are two launchers for one project.
import { writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { stringify } from "yaml";
import { CHAIN_ID, SOURCE, START_BLOCK, TOKEN } from "../chain/spec.ts";
import { temporaryFolder } from "../process/temporary-folder.ts";
import { TABLES, type TableNames } from "../rows/tables.ts";

export const REPOSITORY: string = fileURLToPath(new URL("../..", import.meta.url));

/** Each goes on top of the seeded chain's declaration. */
export type DeclarationChanges = { chain?: object; sources?: object; http?: object };

export const erc20Source = (address: string): object => ({
  module: "erc20",
  chain: "bench",
  address,
  startBlock: START_BLOCK,
});

/** Writes `indexer.yaml` into a folder of its own and returns its path. */
export function writeDeclaration(rpcUrl: string, { chain, sources, http }: DeclarationChanges = {}): string {
  const path = join(temporaryFolder(tmpdir()), "indexer.yaml");
  const declaration = {
    chains: { bench: { id: CHAIN_ID, rpc: rpcUrl, ...chain } },
    sources: { [SOURCE]: erc20Source(TOKEN), ...sources },
    http,
  };
  writeFileSync(path, stringify(declaration));
  return path;
}

export function tablesIn(schema: string): TableNames {
  return Object.fromEntries(TABLES.map((table) => [table, `${schema}.erc20_${table}`])) as TableNames;
}

/** The body of a 200 response; undefined for any other, or while the server is not up. */
export async function probe(port: number, path: string): Promise<string | undefined> {
  try {
    const response = await fetch(`http://127.0.0.1:${port}${path}`, { signal: AbortSignal.timeout(1_000) });
    const body = await response.text();
    return response.status === 200 ? body : undefined;
  } catch {
    return undefined;
  }
}

export const isReady = async (port: number): Promise<boolean> => (await probe(port, "/ready")) !== undefined;
