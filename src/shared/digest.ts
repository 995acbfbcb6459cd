import { createHash } from "node:crypto";

/** The first `length` hex digits of the value's SHA-256. */
export const digest = (value: unknown, length: number): string =>
  createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, length);
