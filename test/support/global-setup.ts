import type { TestProject } from "vitest/node";
import { findPostgres, startPostgres } from "./postgres-server.ts";

declare module "vitest" {
  interface ProvidedContext {
    postgresPort: number | undefined;
  }
}

/** One throwaway server for the whole run. Each test takes a database of its own in it. */
export default async function setup({ provide }: TestProject) {
  const server = findPostgres() ? await startPostgres(["fsync=off", "max_connections=300"]) : undefined;
  provide("postgresPort", server?.port);
  return () => server?.stop();
}
