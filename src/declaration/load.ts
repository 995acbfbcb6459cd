import { dirname, resolve } from "node:path";
import { z } from "zod";
import { UserError } from "../shared/errors.ts";
import { keepUrlSecret } from "../shared/redact.ts";
import { suggest } from "../shared/suggest.ts";
import { type Chain, chainSettings } from "./chain.ts";
import { type Path, readYamlDocument, type Variables } from "./document.ts";
import type { Field } from "./fields.ts";
import { type HttpSettings, httpSettings } from "./http.ts";
import { type DeclaredModule, type Source, sourceSettings } from "./source.ts";
import { validate } from "./validate.ts";

export type Declaration = {
  file: string;
  /** Paths in the declaration are relative to this folder. */
  folder: string;
  /** Only the chains that a source uses. */
  chains: Chain[];
  sources: Source[];
  http: HttpSettings;
};

const name = z
  .string()
  .regex(/^[A-Za-z][\w-]{0,62}$/, "a name starts with a letter and holds up to 63 letters, digits, _ and -.");

const named = <T>(entry: z.ZodType<T>, what: string): Field<Record<string, T>> =>
  z.record(name, entry).refine((entries) => Object.keys(entries).length > 0, `declare at least one ${what}.`);

type Outline<S> = {
  chains: Record<string, Omit<Chain, "name">>;
  sources: Record<string, S>;
  http: HttpSettings;
};

/** The whole file. A source's keys depend on its module, so the caller says how sources are checked. */
export const declarationSchema = <S>(source: z.ZodType<S>): Field<Outline<S>> =>
  z.strictObject({
    chains: named(chainSettings, "chain"),
    sources: named(source, "source"),
    http: httpSettings,
  });

export function loadDeclaration(path: string, variables: Variables, modules: DeclaredModule[]): Declaration {
  const file = resolve(path);
  const document = readYamlDocument(file, variables);
  const problems: string[] = [];
  const complain = (at: Path, message: string): undefined =>
    void problems.push(document.describe(at, message));
  const refusal = (): UserError => new UserError(problems.join("\n"));

  const outline = validate(declarationSchema(z.looseObject({})), document.value ?? {}, {
    document,
    path: [],
    problems,
  });
  if (!outline) throw refusal();

  const chains = Object.entries(outline.chains).map(([name, settings]) => ({ name, ...settings }));
  for (const chain of chains) {
    for (const url of [...chain.rpc, ...(chain.ws ? [chain.ws] : [])]) keepUrlSecret(url);
    const first = chains.find(({ id }) => id === chain.id);
    if (first !== chain) {
      complain(
        ["chains", chain.name, "id"],
        `"${first?.name}" has the same id. List both URLs under one chain.`,
      );
    }
  }

  function readSource(name: string, keys: Record<string, unknown>): Source | undefined {
    const path = ["sources", name];
    const moduleName = keys.module ?? modules.find((module) => module.name in keys)?.name;
    const module = modules.find((module) => module.name === String(moduleName).toLowerCase());
    if (!module) {
      const names = modules.map((module) => module.name);
      const problem =
        moduleName === undefined ? 'add "abi" with the path of an ABI, or "module".' : "unknown module.";
      return complain([...path, "module"], `${problem} ${suggest(String(moduleName), names)}`);
    }
    const parsed = validate(sourceSettings(module), keys, { document, path, problems });
    if (!parsed) return undefined;

    const {
      module: _,
      chain: chainName,
      startBlock: start,
      endBlock = Infinity,
      partial,
      ...settings
    } = parsed;
    const autoStart = start === "auto";
    const startBlock = autoStart ? 0 : start;
    const chain = chains.find((chain) => chain.name === chainName);
    if (!chain) {
      const fix = suggest(chainName, Object.keys(outline?.chains ?? {}));
      return complain([...path, "chain"], `no chain is named "${chainName}". ${fix}`);
    }
    if (endBlock < startBlock) {
      return complain([...path, "endBlock"], `it is before startBlock (${startBlock}). Raise or remove it.`);
    }
    const describe: Source["describe"] = (setting, message) =>
      document.describe([...path, ...setting], message);
    return { name, module: module.name, chain, startBlock, autoStart, partial, endBlock, settings, describe };
  }

  const sources = Object.entries(outline.sources).flatMap(([name, keys]) => readSource(name, keys) ?? []);
  if (problems.length > 0) throw refusal();
  return {
    file,
    folder: dirname(file),
    chains: chains.filter((chain) => sources.some((source) => source.chain === chain)),
    sources,
    http: outline.http,
  };
}
