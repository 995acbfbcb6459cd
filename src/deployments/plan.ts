import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { CACHE_SCHEMA } from "../backfill/schema.ts";
import type { Project } from "../modules/project.ts";
import { digest } from "../shared/digest.ts";
import { UserError } from "../shared/errors.ts";
import { CONTROL_SCHEMA } from "./registry.ts";
import { VIEWS_SCHEMA } from "./views.ts";

/** One build of a project, indexing into one schema. Only `start` takes the stable views. */
export type Deployment = {
  buildId: string;
  schema: string;
  mode: "start" | "backfill" | "dev";
  /** Ranks it as the newest, even if it is older than the one that holds the views. */
  promote: boolean;
};

const DEV_SCHEMA = "tidemark_dev";
const RESERVED_SCHEMAS = [
  VIEWS_SCHEMA,
  CACHE_SCHEMA,
  CONTROL_SCHEMA,
  DEV_SCHEMA,
  "ponder_sync",
  "information_schema",
];

/** The code that decides what a log becomes. */
function handlerCode(): string[] {
  return ["../modules", "../abi"].flatMap((path) => {
    const folder = fileURLToPath(new URL(path, import.meta.url));
    const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((file) =>
      file.endsWith(".ts"),
    );
    return files.sort().map((file) => readFileSync(join(folder, file), "utf8"));
  });
}

/** Changes whenever the rows could. URLs, finality and HTTP settings are not part of it. */
function buildIdOf({ sources }: Project): string {
  const indexed = sources.map(({ name, chain, startBlock, endBlock, tables, subscriptions }) => [
    [name, chain.name, chain.id, startBlock, endBlock],
    tables,
    subscriptions.map(({ emitter, event }) => [emitter, event]),
  ]);
  return digest([indexed, handlerCode()], 10);
}

export function planDeployment(
  project: Project,
  { schema, ...rest }: Omit<Deployment, "buildId" | "schema"> & { schema?: string },
): Deployment {
  const buildId = buildIdOf(project);
  if (rest.mode === "dev") return { ...rest, buildId, schema: DEV_SCHEMA };
  if (schema === undefined) return { ...rest, buildId, schema: `tidemark_${buildId}` };
  if (!/^[\w-]{1,45}$/.test(schema)) {
    throw new UserError(`"${schema}" cannot name a schema. Use up to 45 letters, digits, _ and -.`);
  }
  if (RESERVED_SCHEMAS.includes(schema) || schema.startsWith("pg_")) {
    throw new UserError(`The schema "${schema}" is reserved. Choose another name for this deployment.`);
  }
  return { ...rest, buildId, schema };
}
