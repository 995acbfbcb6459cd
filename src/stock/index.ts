import { ponder } from "ponder:registry";
import { registerHandlers } from "./handlers.ts";
import { stockProject } from "./project.ts";

// `ponder start` runs every file under src/, and this is the only one with an effect.
registerHandlers(ponder, stockProject());
