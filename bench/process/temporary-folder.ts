import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { cleanUpAtExit } from "./cleanup.ts";

/** A new folder in `parent` that lasts until this process exits. */
export function temporaryFolder(parent: string): string {
  const folder = mkdtempSync(join(parent, "tidemark-bench-run-"));
  cleanUpAtExit(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
