import type { Column, ColumnKind } from "../../modules/table.ts";
import { badRequest } from "../errors.ts";

const FORMS: Record<ColumnKind, { pattern: RegExp; description: string }> = {
  int: { pattern: /^-?\d{1,16}$/, description: "a whole number" },
  bigint: { pattern: /^-?\d{1,100}$/, description: "a whole number in decimal digits" },
  hex: { pattern: /^0x([\da-f]{2})*$/i, description: "0x and an even number of hex digits" },
  text: { pattern: /^[^\0]*$/, description: "text without NUL" },
  boolean: { pattern: /^(true|false)$/, description: "true or false" },
  json: { pattern: /(?!)/, description: "nothing: it is JSON" },
};

/** A caller's value as the text of a SQL parameter. */
export function toParameter({ field, kind }: Column, value: unknown): string {
  const text = value === null || typeof value === "object" ? "\0" : String(value);
  const { pattern, description } = FORMS[kind];
  if (!pattern.test(text)) throw badRequest(`${field} takes ${description}.`);
  return kind === "hex" ? text.toLowerCase() : text;
}

/** Collects a statement's parameters, so that no value is ever part of its text. */
export type Parameters = { values: unknown[]; add(value: string | string[], kind: ColumnKind): string };

const CASTS: Partial<Record<ColumnKind, string>> = { int: "bigint", bigint: "numeric", boolean: "boolean" };

export function createParameters(): Parameters {
  const values: unknown[] = [];
  return {
    values,
    add(value, kind) {
      const list = Array.isArray(value) ? "[]" : "";
      return `$${values.push(value)}::text${list}::${CASTS[kind] ?? "text"}${list}`;
    },
  };
}
