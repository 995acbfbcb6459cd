export { resolveAutoStarts } from "./auto.ts";
export { checkStartBlocks } from "./check.ts";
