import { z } from "zod";
import { UserError } from "../shared/errors.ts";
import type { Chain } from "./chain.ts";
import type { Path } from "./document.ts";
import { type Field, parseWholeNumber, scalar, text, wholeNumber } from "./fields.ts";

/** The keys that a module adds to a source. */
export type ModuleSettings = Record<string, z.ZodType>;

/** All that the declaration knows of a module. A source that has a key named after one may omit `module`. */
export type DeclaredModule = { name: string; settings: ModuleSettings };

export type Source = {
  name: string;
  module: string;
  chain: Chain;
  /** `auto` counts as 0 until it has been resolved. */
  startBlock: number;
  /** Whether the declaration says `startBlock: auto`. */
  autoStart: boolean;
  /** Whether it may start after its contracts were deployed. */
  partial: boolean;
  /** Infinity when the source is followed for good. */
  endBlock: number;
  settings: Record<string, unknown>;
  /** `file:line: key: message`, for one of this source's settings. */
  describe(setting: Path, message: string): string;
};

type SourceKeys = {
  module?: string;
  chain: string;
  startBlock: number | "auto";
  endBlock?: number;
  partial: boolean;
};

function parseStartBlock(text: string): number | "auto" {
  if (text.toLowerCase() === "auto") return "auto";
  if (/^\d/.test(text)) return parseWholeNumber(text);
  throw new UserError(`"${text}" is not a whole number. Write it like 1200000, or write auto.`);
}

function parseBoolean(text: string): boolean {
  if (/^(true|false)$/i.test(text)) return text.toLowerCase() === "true";
  throw new UserError(`"${text}" is neither true nor false. Write one of them.`);
}

export const sourceSettings = (module: DeclaredModule): Field<SourceKeys & Record<string, unknown>> =>
  z.strictObject({
    module: text("The module that turns this source's events into tables.")
      .meta({ const: module.name })
      .optional(),
    chain: text("The name of a declared chain."),
    startBlock: scalar(
      {
        description: "The first block to index: that of the contract's deployment, or auto to find it.",
        type: ["integer", "string"],
        examples: ["auto"],
      },
      parseStartBlock,
    ).default(0),
    endBlock: wholeNumber("The last block to index.").optional(),
    partial: scalar(
      { description: "Allows a startBlock after the contract's deployment.", type: ["boolean", "string"] },
      parseBoolean,
    ).default(false),
    ...module.settings,
  });
