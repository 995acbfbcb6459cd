import type { PgTable } from "drizzle-orm/pg-core";
import { onchainTable } from "ponder";
import { declarationPath, readVariables } from "../declaration/environment.ts";
import { toPonderTable } from "../engine/ponder/tables.ts";
import type { Subscription } from "../modules/module.ts";
import { loadProject, type Project, type ProjectSource } from "../modules/project.ts";
import type { Table } from "../modules/table.ts";

/** One Ponder contract for each event of each source, which keeps overloads and shared factories apart. */
export type StockContract = { name: string; source: ProjectSource; subscription: Subscription };

export type StockProject = { project: Project; contracts: StockContract[]; tables: Map<Table, PgTable> };

let loaded: StockProject | undefined;

/** The project under `ponder start`, whose entry files each ask for it. */
export function stockProject(): StockProject {
  if (loaded) return loaded;
  const file = declarationPath();
  const project = loadProject(file, readVariables(file));
  loaded = {
    project,
    contracts: project.sources.flatMap((source) =>
      source.subscriptions.map((subscription, index) => ({
        name: `${source.name}/${index}`,
        source,
        subscription,
      })),
    ),
    tables: new Map(project.tables.map((table) => [table, toPonderTable(onchainTable, table)])),
  };
  return loaded;
}
