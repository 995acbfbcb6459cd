import type { Catalogue, CatalogueChain, CatalogueSource } from "../modules/catalogue.ts";
import { type HistoryTable, historyTables, type Table } from "../modules/table.ts";
import { digest } from "../shared/digest.ts";
import { UserError } from "../shared/errors.ts";
import { suggest } from "../shared/suggest.ts";

/** An empty list selects everything. A chain is given by name or by id. */
export type Filters = Record<"chain" | "source" | "kind" | "snapshot", string[]>;

export type FeedSource = Omit<CatalogueSource, "tables"> & { tables: HistoryTable[] };

export type FeedChain = { chain: CatalogueChain; sources: FeedSource[] };

/** The part of the feed that a set of filters selects in this deployment. */
export type Scope = { id: string; chains: FeedChain[]; snapshot: Table[] };

function choose<T>(what: string, wanted: string[], all: T[], namesOf: (item: T) => string[]): T[] {
  const known = [...new Set(all.flatMap(namesOf))];
  const unknown = wanted.find((name) => !known.includes(name))?.slice(0, 80);
  if (unknown !== undefined)
    throw new UserError(`There is no ${what} "${unknown}". ${suggest(unknown, known)}`);
  return all.filter((item) => namesOf(item).some((name) => wanted.includes(name)));
}

export function resolveScope(catalogue: Catalogue, filters: Filters): Scope {
  const stateTables = catalogue.tables.filter(({ role }) => role === "state");
  const chains = choose("chain", filters.chain, catalogue.chains, ({ name, id }) => [name, String(id)]);
  const sources = choose("source", filters.source, catalogue.sources, ({ name }) => [name]);
  const tables = choose("kind", filters.kind, historyTables(catalogue.tables), ({ kind }) => [kind]);
  const snapshot = choose("state table", filters.snapshot, stateTables, ({ name }) => [name]);
  if (snapshot.length > 0 && sources.length + tables.length > 0) {
    throw new UserError("A snapshot needs every event of its chains. Leave out source and kind.");
  }

  const allows = <T>(chosen: T[], item: T): boolean => chosen.length === 0 || chosen.includes(item);
  const sourcesOn = (chain: CatalogueChain): FeedSource[] =>
    catalogue.sources
      .filter((source) => source.chainId === chain.id && allows(sources, source))
      .map((source) => ({
        ...source,
        tables: historyTables(source.tables).filter((table) => allows(tables, table)),
      }))
      .filter(({ tables }) => tables.length > 0);

  const names = [chains.map(({ id }) => id), filters.source, filters.kind, filters.snapshot];
  return {
    id: digest(
      names.map((list) => [...new Set<unknown>(list)].sort()),
      8,
    ),
    chains: catalogue.chains
      .filter((chain) => allows(chains, chain))
      .map((chain) => ({ chain, sources: sourcesOn(chain) }))
      .filter(({ sources }) => sources.length > 0),
    snapshot: snapshot.sort((a, b) => (a.name < b.name ? -1 : 1)),
  };
}
