import type { ColumnKind } from "../modules/table.ts";

/**
 * `numeric` has no fixed precision, because a sum of uint256 values can outgrow 78 digits.
 * The C collation sorts the same on every server, and builds indexes several times as fast.
 */
export const SQL_TYPES: Record<ColumnKind, string> = {
  int: "bigint",
  bigint: "numeric",
  hex: 'text COLLATE "C"',
  text: 'text COLLATE "C"',
  boolean: "boolean",
  json: "jsonb",
};

/** JSON in which a bigint is a decimal string. */
export const toJson = (value: unknown): string =>
  JSON.stringify(value, (_, item) => (typeof item === "bigint" ? String(item) : item));

const COPY_ESCAPES: Record<string, string> = { "\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r" };

/** A value as Postgres reads it from text. */
export const toText = (kind: ColumnKind, value: unknown): string =>
  kind === "json" ? toJson(value) : String(value);

/** A value as one field of COPY's text format. */
export function toCopyField(kind: ColumnKind, value: unknown): string {
  const text = toText(kind, value);
  if (kind !== "text" && kind !== "json") return text;
  return text.replace(/[\\\t\n\r]/g, (char) => COPY_ESCAPES[char] as string);
}
