import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import { tryLock } from "fs-native-extensions";
import { UserError } from "../shared/errors.ts";

/** Two processes in one embedded database would corrupt it. The system frees this lock when its holder dies. */
export function lockFolder(folder: string): () => void {
  const file = openSync(join(folder, "lock"), "a+");
  if (tryLock(file)) return () => closeSync(file);
  closeSync(file);
  throw new UserError(
    `Another Tidemark is using the embedded database in ${folder}. Stop it, or set DATABASE_URL.`,
  );
}
