import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { stringify } from "yaml";
import { cleanUp } from "./cleanup.ts";

/** Writes files into the folder. An object becomes JSON, or YAML when the name ends in .yaml. */
export function writeFiles(folder: string, files: Record<string, string | Uint8Array | object>) {
  for (const [name, content] of Object.entries(files)) {
    const isRaw = typeof content === "string" || content instanceof Uint8Array;
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(
      join(folder, name),
      isRaw ? content : (name.endsWith(".yaml") ? stringify : JSON.stringify)(content),
    );
  }
}

/** A user's project folder. */
export function createFolder(files: Parameters<typeof writeFiles>[1] = {}) {
  const folder = mkdtempSync(join(tmpdir(), "tidemark-test-"));
  cleanUp(() => rmSync(folder, { recursive: true, force: true }));
  writeFiles(folder, files);
  return folder;
}
