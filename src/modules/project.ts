import { resolve } from "node:path";
import type { Path, Variables } from "../declaration/document.ts";
import { type Declaration, loadDeclaration } from "../declaration/load.ts";
import type { Source } from "../declaration/source.ts";
import { UserError } from "../shared/errors.ts";
import { modules } from "./list.ts";
import type { Module, SetUp, SourceContext } from "./module.ts";
import type { Table } from "./table.ts";

export type ProjectSource = Source & SetUp;

/** The declaration with each source set up by its module: all that a launcher needs. */
export type Project = Omit<Declaration, "sources"> & {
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

function setUp(source: Source, folder: string, onFile?: (path: string) => void): ProjectSource {
  const { name, startBlock, autoStart, describe } = source;
  const context: SourceContext = {
    name,
    startBlock,
    autoStart,
    resolveFile(path) {
      const absolute = resolve(folder, path.replaceAll("\\", "/"));
      onFile?.(absolute);
      return absolute;
    },
    at<T>(setting: Path, read: () => T): T {
      try {
        return read();
      } catch (error) {
        if (!(error instanceof UserError) || error instanceof LocatedError) throw error;
        throw new LocatedError(describe(setting, error.message));
      }
    },
  };
  const module = modules.find(({ name }) => name === source.module) as Module;
  return { ...source, ...module.setUp(source.settings, context) };
}

function assemble(declaration: Declaration, sources: ProjectSource[]): Project {
  sources.forEach((source, index) => {
    for (const earlier of sources.slice(0, index)) {
      const conflict = conflictOf(source, earlier);
      if (conflict) throw new UserError(source.describe([], conflict));
    }
  });
  return { ...declaration, sources, tables: [...new Set(sources.flatMap(({ tables }) => tables))] };
}

/** `onFile` hears of each file that the declaration names, before it is read. */
export function loadProject(file: string, variables: Variables, onFile?: (path: string) => void): Project {
  const declaration = loadDeclaration(file, variables, modules);
  const sources = declaration.sources.map((source) => setUp(source, declaration.folder, onFile));
  return assemble(declaration, sources);
}

/** The project with the named sources set up again, from these start blocks. */
export function withStartBlocks(project: Project, startBlocks: ReadonlyMap<string, number>): Project {
  const sources = project.sources.map((source) => {
    const startBlock = startBlocks.get(source.name);
    return startBlock === undefined ? source : setUp({ ...source, startBlock }, project.folder);
  });
  return assemble(project, sources);
}
