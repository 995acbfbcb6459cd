import fc from "fast-check";
import { afterAll } from "vitest";
import { cleanUpFile } from "./cleanup.ts";

fc.configureGlobal({ seed: Number(process.env.SEED ?? 20270105) });
afterAll(cleanUpFile);
