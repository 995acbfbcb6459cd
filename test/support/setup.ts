import fc from "fast-check";
import { afterAll, vi } from "vitest";
import { log } from "../../src/shared/log.ts";
import { cleanUpFile } from "./cleanup.ts";

fc.configureGlobal({ seed: Number(process.env.SEED ?? 20270105) });
afterAll(cleanUpFile);

// Suites that run the product in this process would otherwise fill the report with its log.
for (const level of ["info", "warn", "error"] as const) vi.spyOn(log, level).mockImplementation(() => {});
