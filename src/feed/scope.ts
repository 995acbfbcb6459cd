import { signatureOf } from "../abi/signature.ts";
import { factoryKey } from "../chains/evm/children.ts";
import type { Chain } from "../declaration/chain.ts";
import type { Project, ProjectSource } from "../modules/project.ts";
import type { HistoryTable, Table } from "../modules/table.ts";
import { memoize } from "../shared/collections.ts";
import { digest } from "../shared/digest.ts";
import { UserError } from "../shared/errors.ts";
import { suggest } from "../shared/suggest.ts";

/** An empty list selects everything. A chain is given by name or by id. */
export type Filters = Record<"chain" | "source" | "kind" | "snapshot", string[]>;

export type FeedSource = Pick<ProjectSource, "name" | "startBlock" | "endBlock"> & {
  /** Changes when the source would give other events for the same blocks. */
  fingerprint: string;
  tables: HistoryTable[];
};

export type FeedChain = { chain: Chain; sources: FeedSource[] };

/** The part of the feed that a set of filters selects in this deployment. */
export type Scope = { id: string; chains: FeedChain[]; snapshot: Table[] };

export const historyTables = ({ tables }: { tables: Table[] }): HistoryTable[] =>
  tables.filter((table) => table.role === "history");

/** Columns and handler code are left out: a release that only adds to an event must not undo all history. */
const fingerprintOf = memoize((source: ProjectSource) => {
  const events = source.subscriptions.map(({ emitter, event }) => {
    const from = "factory" in emitter ? factoryKey(emitter.factory) : emitter.addresses.toSorted();
    return JSON.stringify([from, signatureOf(event), event.inputs.map(({ indexed }) => indexed === true)]);
  });
  return digest(
    [
      events.sort(),
      historyTables(source)
        .map(({ kind }) => kind)
        .sort(),
    ],
    8,
  );
});

function choose<T>(what: string, wanted: string[], all: T[], namesOf: (item: T) => string[]): T[] {
  const known = [...new Set(all.flatMap(namesOf))];
  const unknown = wanted.find((name) => !known.includes(name))?.slice(0, 80);
  if (unknown !== undefined)
    throw new UserError(`There is no ${what} "${unknown}". ${suggest(unknown, known)}`);
  return all.filter((item) => namesOf(item).some((name) => wanted.includes(name)));
}

export function resolveScope(project: Project, filters: Filters): Scope {
  const stateTables = project.tables.filter(({ role }) => role === "state");
  const chains = choose("chain", filters.chain, project.chains, ({ name, id }) => [name, String(id)]);
  const sources = choose("source", filters.source, project.sources, ({ name }) => [name]);
  const tables = choose("kind", filters.kind, historyTables(project), ({ kind }) => [kind]);
  const snapshot = choose("state table", filters.snapshot, stateTables, ({ name }) => [name]);
  if (snapshot.length > 0 && sources.length + tables.length > 0) {
    throw new UserError("A snapshot needs every event of its chains. Leave out source and kind.");
  }

  const allows = <T>(chosen: T[], item: T): boolean => chosen.length === 0 || chosen.includes(item);
  const sourcesOn = (chain: Chain): FeedSource[] =>
    project.sources
      .filter((source) => source.chain === chain && allows(sources, source))
      .map((source) => ({
        ...source,
        fingerprint: fingerprintOf(source),
        tables: historyTables(source).filter((table) => allows(tables, table)),
      }))
      .filter(({ tables }) => tables.length > 0);

  const names = [chains.map(({ id }) => id), filters.source, filters.kind, filters.snapshot];
  return {
    id: digest(
      names.map((list) => [...new Set<unknown>(list)].sort()),
      8,
    ),
    chains: project.chains
      .filter((chain) => allows(chains, chain))
      .map((chain) => ({ chain, sources: sourcesOn(chain) }))
      .filter(({ sources }) => sources.length > 0),
    snapshot: snapshot.sort((a, b) => (a.name < b.name ? -1 : 1)),
  };
}
