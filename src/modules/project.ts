import { resolve } from "node:path";
import type { Path, Variables } from "../declaration/document.ts";
import { type Declaration, loadDeclaration } from "../declaration/load.ts";
import type { Source } from "../declaration/source.ts";
import { UserError } from "../shared/errors.ts";
import { modules } from "./list.ts";
import type { Module, SourceContext, Subscription } from "./module.ts";
import type { Table } from "./table.ts";

export type ProjectSource = Source & { tables: Table[]; subscriptions: Subscription[] };

/** The declaration with each source set up by its module: all that a launcher needs. */
export type Project = Omit<Declaration, "sources" | "describe"> & {
  sources: ProjectSource[];
  tables: Table[];
};

/** A UserError that already names its line. */
class LocatedError extends UserError {}

const fixedAddresses = ({ subscriptions }: ProjectSource): string[] =>
  subscriptions.flatMap(({ emitter }) => ("addresses" in emitter ? emitter.addresses : []));

/** Says why two sources cannot both be indexed. */
function conflictOf(source: ProjectSource, earlier: ProjectSource): string | undefined {
  for (const table of source.tables) {
    if (earlier.tables.some((other) => other !== table && other.field === table.field)) {
      return `its table ${table.name} has the name of one from "${earlier.name}". Rename one of the sources.`;
    }
  }
  const overlaps =
    source.chain === earlier.chain &&
    source.startBlock <= earlier.endBlock &&
    earlier.startBlock <= source.endBlock &&
    source.tables.some((table) => earlier.tables.includes(table));
  const taken = new Set(overlaps ? fixedAddresses(earlier) : []);
  const shared = fixedAddresses(source).find((address) => taken.has(address));
  return (
    shared &&
    `"${earlier.name}" already indexes ${shared} in these blocks, so it would count twice. Remove one.`
  );
}

/** `onFile` hears of each file that the declaration names, before it is read. */
export function loadProject(file: string, variables: Variables, onFile?: (path: string) => void): Project {
  const { describe, ...declaration } = loadDeclaration(file, variables, modules);

  const contextOf = ({ name, startBlock }: Source): SourceContext => ({
    name,
    startBlock,
    resolveFile(path) {
      const absolute = resolve(declaration.folder, path.replaceAll("\\", "/"));
      onFile?.(absolute);
      return absolute;
    },
    at<T>(setting: Path, read: () => T): T {
      try {
        return read();
      } catch (error) {
        if (!(error instanceof UserError) || error instanceof LocatedError) throw error;
        throw new LocatedError(describe(["sources", name, ...setting], error.message));
      }
    },
  });

  const sources: ProjectSource[] = [];
  for (const declared of declaration.sources) {
    const module = modules.find(({ name }) => name === declared.module) as Module;
    const source = { ...declared, ...module.setUp(declared.settings, contextOf(declared)) };
    for (const earlier of sources) {
      const conflict = conflictOf(source, earlier);
      if (conflict) throw new UserError(describe(["sources", source.name], conflict));
    }
    sources.push(source);
  }
  return { ...declaration, sources, tables: [...new Set(sources.flatMap(({ tables }) => tables))] };
}
