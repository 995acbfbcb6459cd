import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { printSchema } from "graphql";
import { declarationPath, readVariables } from "../declaration/environment.ts";
import { declarationJsonSchema } from "../declaration/json-schema.ts";
import { VIEWS_SCHEMA } from "../deployments/views.ts";
import { buildGraphqlSchema } from "../http/graphql/schema.ts";
import { modules } from "../modules/list.ts";
import { loadProject } from "../modules/project.ts";
import { type ColumnKind, historyTables, type Table } from "../modules/table.ts";

const NOTICE = "Written by `tidemark codegen`. Do not edit.";
const HEX_TYPE = `type Hex = \`0x\${string}\`;`;

const DRIZZLE_COLUMNS: Record<ColumnKind, (name: string) => string> = {
  int: (name) => `pg.bigint("${name}", { mode: "number" })`,
  bigint: (name) => `pg.numeric("${name}", { mode: "bigint" })`,
  hex: (name) => `pg.text("${name}").$type<Hex>()`,
  text: (name) => `pg.text("${name}")`,
  boolean: (name) => `pg.boolean("${name}")`,
  json: (name) => `pg.jsonb("${name}")`,
};

function drizzleViews(tables: Table[]): string {
  const views = tables.map(({ name, field, columns }) => {
    const lines = columns.map(
      (column) => `    ${column.field}: ${DRIZZLE_COLUMNS[column.kind](column.name)}.notNull(),`,
    );
    return [`export const ${field} = views`, `  .view("${name}", {`, ...lines, "  })", "  .existing();"].join(
      "\n",
    );
  });
  const head = `// ${NOTICE}\nimport * as pg from "drizzle-orm/pg-core";`;
  const shared = `${HEX_TYPE}\n\nconst views = pg.pgSchema("${VIEWS_SCHEMA}");`;
  return [head, shared, ...views].join("\n\n");
}

const JSON_TYPES: Record<ColumnKind, string> = {
  int: "number",
  bigint: "string",
  hex: "Hex",
  text: "string",
  boolean: "boolean",
  json: "unknown",
};

function feedKinds(tables: Table[]): string {
  const kinds = historyTables(tables).map(({ kind, own }) => {
    const fields = Object.entries(own).map(([field, columnKind]) => `${field}: ${JSON_TYPES[columnKind]}`);
    return `  "${kind}": { ${fields.join("; ")} };`;
  });
  const type = [
    "/** The data of each kind of event, for `createClient<Kinds>()`. */",
    "export type Kinds = {",
    ...kinds,
    "};",
  ];
  return [`// ${NOTICE}\n${HEX_TYPE}`, type.join("\n")].join("\n\n");
}

export function codegen({ config, out }: { config?: string; out: string }): void {
  const file = declarationPath(config);
  const { tables } = loadProject(file, readVariables(file));
  const files = {
    "schema.graphql": `# ${NOTICE}\n\n${printSchema(buildGraphqlSchema(tables))}`,
    "schema.ts": drizzleViews(tables),
    "feed.ts": feedKinds(tables),
    "indexer.schema.json": JSON.stringify(declarationJsonSchema(modules), null, 2),
  };
  mkdirSync(out, { recursive: true });
  for (const [name, text] of Object.entries(files)) {
    writeFileSync(join(out, name), `${text}\n`);
    console.log(`Wrote ${join(out, name)}`);
  }
}
