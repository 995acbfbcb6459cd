import type { Column } from "../../modules/table.ts";
import { badRequest } from "../errors.ts";
import { toParameter } from "./values.ts";

/** A row's place in one order. `order` names the table, column and direction that the place belongs to. */
export const encodeCursor = (order: string, columns: Column[], row: Record<string, unknown>): string =>
  Buffer.from(JSON.stringify([order, ...columns.map(({ field }) => row[field])])).toString("base64url");

/** The cursor's value for each column, as SQL parameters. */
export function decodeCursor(order: string, columns: Column[], cursor: string): Map<Column, string> {
  let issuedFor: unknown;
  try {
    const [name, ...values] = JSON.parse(Buffer.from(cursor, "base64url").toString());
    issuedFor = name;
    if (name === order)
      return new Map(columns.map((column, i) => [column, toParameter(column, values[i] ?? null)]));
  } catch {
    issuedFor = undefined;
  }
  throw badRequest(
    typeof issuedFor === "string" && issuedFor.includes(" ")
      ? "The cursor belongs to another table or order. Keep the order of the first page."
      : "The cursor is malformed. Pass it on as it was given.",
  );
}
