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

/** Writes `indexer.yaml` into a folder of its own and returns its path. */
export function writeDeclaration(rpcUrl: string): string {
  const path = join(temporaryFolder(tmpdir()), "indexer.yaml");
  const declaration = {
    chains: { bench: { id: CHAIN_ID, rpc: rpcUrl } },
    sources: { [SOURCE]: { module: "erc20", chain: "bench", address: TOKEN, startBlock: START_BLOCK } },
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
