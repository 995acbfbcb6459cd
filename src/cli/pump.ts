import { declarationPath, readVariables } from "../declaration/environment.ts";
import { startPump } from "../pump/pump.ts";
import { readSettings } from "../pump/settings.ts";
import { count } from "../shared/count.ts";
import { log } from "../shared/log.ts";
import { version } from "../shared/version.ts";
import { handleExit } from "./exit.ts";

export function pump(): void {
  // The path only says where to look for .env.local. No declaration is read.
  const settings = readSettings(readVariables(declarationPath()));
  const exit = handleExit();
  log.info(`Tidemark ${version} pump, keeping the last ${count(settings.maxLength)} entries`);
  exit.defer(startPump(settings, exit.fail).stop);
}
