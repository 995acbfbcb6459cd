import { z } from "zod";
import { UserError } from "../shared/errors.ts";
import { type Field, oneOrMany, scalar, wholeNumber } from "./fields.ts";

export type HttpSettings = { cors: string[]; statementTimeoutMs: number };

function parseWebOrigin(text: string): string {
  if (text === "*") return text;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && url.href === `${url.origin}/`) return url.origin;
  throw new UserError(`"${text}" is not a web origin. Write it like https://app.example.com, with no path.`);
}

export const httpSettings: Field<HttpSettings> = z
  .strictObject({
    cors: oneOrMany(scalar({}, parseWebOrigin), "Web origins whose pages may call the API.").default([]),
    statementTimeoutMs: wholeNumber("The longest that one API query may run.", 1, 600_000).default(5000),
  })
  .prefault({});
