import { signatureOf } from "../abi/signature.ts";
import type { Repair } from "../backfill/repairs.ts";
import { factoryKey } from "../chains/evm/children.ts";
import type { Finality } from "../declaration/chain.ts";
import type { HttpSettings } from "../declaration/http.ts";
import { digest } from "../shared/digest.ts";
import { UserError } from "../shared/errors.ts";
import type { Project, ProjectSource } from "./project.ts";
import { type Columns, historyTable, historyTables, stateTable, type Table } from "./table.ts";

/** `repairs` are those that the deployment's rows already reflect, oldest first. */
export type CatalogueChain = {
  name: string;
  id: number;
  reorgWindow: number;
  finality: Finality;
  repairs: Repair[];
};

export type CatalogueSource = {
  name: string;
  chainId: number;
  startBlock: number;
  endBlock: number;
  /** Changes when the source would give other events for the same blocks. */
  fingerprint: string;
  tables: Table[];
};

/** All that is needed to read a deployment. It holds no URL and no code, so a replica can load it from the database. */
export type Catalogue = {
  chains: CatalogueChain[];
  sources: CatalogueSource[];
  tables: Table[];
  http: HttpSettings;
};

/** A change to the layout below needs a new number and a reader for the old one. */
const FORMAT = 1;

type StoredTable = { name: string; columns: Columns; indexed: string[] } & (
  | { kind: string }
  | { key: Columns }
);
type StoredSource = Omit<CatalogueSource, "tables" | "endBlock"> & {
  tables: string[];
  endBlock: number | null;
};
type Stored = Pick<Catalogue, "chains" | "http"> & {
  format: number;
  sources: StoredSource[];
  tables: StoredTable[];
};

/** Columns and handler code are left out: a release that only adds to an event must not undo all history. */
function fingerprintOf({ subscriptions, tables }: ProjectSource): string {
  const events = subscriptions.map(({ emitter, event }) => {
    const from = "factory" in emitter ? factoryKey(emitter.factory) : emitter.addresses.toSorted();
    return JSON.stringify([from, signatureOf(event), event.inputs.map(({ indexed }) => indexed === true)]);
  });
  const kinds = historyTables(tables).map(({ kind }) => kind);
  return digest([events.sort(), kinds.sort()], 8);
}

export function catalogueOf({ chains, sources, tables, http }: Project, repairs: Repair[] = []): Catalogue {
  return {
    chains: chains.map(({ name, id, reorgWindow, finality }) => ({
      name,
      id,
      reorgWindow,
      finality,
      repairs: repairs.filter(({ chainId }) => chainId === id),
    })),
    sources: sources.map((source) => {
      const { name, chain, startBlock, endBlock, tables } = source;
      return { name, chainId: chain.id, startBlock, endBlock, fingerprint: fingerprintOf(source), tables };
    }),
    tables,
    http,
  };
}

export function encodeCatalogue({ chains, sources, tables, http }: Catalogue): string {
  const stored: Stored = {
    format: FORMAT,
    chains,
    http,
    sources: sources.map((source) => ({ ...source, tables: source.tables.map(({ name }) => name) })),
    tables: tables.map((table) => ({
      name: table.name,
      columns: table.own,
      indexed: table.indexed.map(({ field }) => field),
      ...(table.role === "history" ? { kind: table.kind } : { key: table.identity }),
    })),
  };
  return JSON.stringify(stored);
}

export function decodeCatalogue(text: string): Catalogue {
  const { format, chains, http, ...stored }: Stored = JSON.parse(text);
  if (format !== FORMAT)
    throw new UserError("The deployment was made by a newer Tidemark. Upgrade this one.");
  const tables = stored.tables.map((table) =>
    "kind" in table ? historyTable(table.name, table) : stateTable(table.name, table),
  );
  const sources = stored.sources.map((source) => ({
    ...source,
    endBlock: source.endBlock ?? Infinity,
    tables: tables.filter(({ name }) => source.tables.includes(name)),
  }));
  return { chains, sources, tables, http };
}
