import { z } from "zod";
import type { Chain } from "./chain.ts";
import { type Field, text, wholeNumber } from "./fields.ts";

/** The keys that a module adds to a source. */
export type ModuleSettings = Record<string, z.ZodType>;

/** All that the declaration knows of a module. A source that has a key named after one may omit `module`. */
export type DeclaredModule = { name: string; settings: ModuleSettings };

export type Source = {
  name: string;
  module: string;
  chain: Chain;
  startBlock: number;
  /** Infinity when the source is followed for good. */
  endBlock: number;
  settings: Record<string, unknown>;
};

type SourceKeys = { module?: string; chain: string; startBlock: number; endBlock?: number };

export const sourceSettings = (module: DeclaredModule): Field<SourceKeys & Record<string, unknown>> =>
  z.strictObject({
    module: text("The module that turns this source's events into tables.")
      .meta({ const: module.name })
      .optional(),
    chain: text("The name of a declared chain."),
    startBlock: wholeNumber("The first block to index, usually that of the contract's deployment.").default(
      0,
    ),
    endBlock: wholeNumber("The last block to index.").optional(),
    ...module.settings,
  });
