import { randomUUID } from "node:crypto";
import pg from "pg";
import { inject } from "vitest";
import { describeWith } from "./needs.ts";
import { POSTGRES_INSTALL_HINT } from "./postgres-server.ts";

const port = inject("postgresPort");
const urlOf = (database: string) => `postgres://postgres@127.0.0.1:${port}/${database}`;

export const describeWithPostgres = describeWith(port !== undefined, POSTGRES_INSTALL_HINT);

async function runOnce(url: string, text: string, params?: unknown[]) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(text, params)).rows;
  } finally {
    await client.end();
  }
}

export async function createDatabase() {
  const name = `test_${randomUUID().replaceAll("-", "")}`;
  await runOnce(urlOf("postgres"), `CREATE DATABASE ${name}`);
  const url = urlOf(name);
  return { url, query: (text: string, params?: unknown[]) => runOnce(url, text, params) };
}
