import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { parse } from "dotenv";
import { UserError } from "../shared/errors.ts";
import { keepSecret } from "../shared/redact.ts";
import { readTextFile } from "../shared/text-file.ts";
import type { Variables } from "./document.ts";

export type Environment = {
  /** Undefined selects the embedded database. */
  databaseUrl: string | undefined;
  schema: string | undefined;
  apiKeys: string[];
  host: string;
  port: number;
};

const DEFAULT_PORT = 42069;

export const declarationPath = (given?: string): string =>
  resolve(given ?? (process.env.TIDEMARK_CONFIG || "indexer.yaml"));

/** `.env.local` beside the declaration and in the working directory, which wins. */
export const envFiles = (declaration: string): string[] => [
  ...new Set([resolve(dirname(declaration), ".env.local"), resolve(".env.local")]),
];

/** The process's environment, over the `.env.local` files. */
export function readVariables(declaration: string): Variables {
  const files = envFiles(declaration).filter((file) => existsSync(file));
  return Object.assign({}, ...files.map((file) => parse(readTextFile(file))), process.env);
}

export const isLoopback = (host: string): boolean =>
  /^(localhost|::1|\[::1\]|(::ffff:)?127(\.\d+){3})$/i.test(host);

export function readEnvironment(variables: Variables): Environment {
  const read = (name: string): string | undefined => variables[name]?.trim() || undefined;

  const apiKeys = (read("API_KEYS") ?? "").split(/\s*,\s*/).filter(Boolean);
  if (apiKeys.some((key) => !/^[!-~]+$/.test(key))) {
    throw new UserError(
      "API_KEYS holds a space or a character that a header cannot carry. Separate keys with commas.",
    );
  }
  apiKeys.forEach(keepSecret);

  const host = read("HOST") ?? (apiKeys.length > 0 ? "::" : "127.0.0.1");
  if (apiKeys.length === 0 && !isLoopback(host)) {
    throw new UserError(
      `HOST=${host} would serve your data to anyone. Set API_KEYS, or unset HOST to use loopback.`,
    );
  }

  const port = read("PORT") ?? String(DEFAULT_PORT);
  if (!/^\d+$/.test(port) || Number(port) > 65_535)
    throw new UserError(`PORT=${port} is not a port. Use 0 to 65535.`);

  const databaseUrl = read("DATABASE_URL");
  if (databaseUrl && !/^postgres(ql)?:\/\//.test(databaseUrl)) {
    throw new UserError("DATABASE_URL must start with postgres://. Unset it to use the embedded database.");
  }
  if (!databaseUrl && (read("RAILWAY_DEPLOYMENT_ID") ?? read("RAILWAY_ENVIRONMENT_ID"))) {
    throw new UserError(
      "DATABASE_URL is not set. On Railway the embedded database would be lost at each deploy, so add Postgres.",
    );
  }
  if (databaseUrl) keepSecret(databaseUrl);

  const schema = read("DATABASE_SCHEMA") ?? read("RAILWAY_DEPLOYMENT_ID");
  return { databaseUrl, schema, apiKeys, host, port: Number(port) };
}
