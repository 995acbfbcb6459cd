import { type Address, getAddress } from "viem";
import { z } from "zod";
import { UserError } from "../shared/errors.ts";

export type Field<T> = z.ZodType<T, unknown>;

/** What an editor checks. It sees `0x…` as a number and `${NAME}` as text, so types stay loose. */
type EditorSchema = { description?: string; type?: string | string[]; examples?: unknown[] };

/** A field whose YAML scalar is read by `parse`, which throws a UserError that says how to mend it. */
export function scalar<T>(editor: EditorSchema, parse: (text: string) => T): Field<T> {
  return z
    .string()
    .transform((text, context) => {
      try {
        return parse(text);
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        context.addIssue({ code: "custom", message: error.message });
        return z.NEVER;
      }
    })
    .meta(editor);
}

/** One value or a list of them, without repeats. */
export function oneOrMany<T>(item: Field<T>, description: string): Field<T[]> {
  const { $schema: _, ...one } = z.toJSONSchema(item, { io: "input" });
  return z
    .unknown()
    .transform((value) => (Array.isArray(value) ? value : [value]))
    .pipe(z.array(item).min(1, "the list is empty. Add an entry."))
    .transform((items) => [...new Set(items)])
    .meta({ description, anyOf: [one, { type: "array", items: one, minItems: 1 }] });
}

export function parseWholeNumber(text: string, min = 0, max = Number.MAX_SAFE_INTEGER): number {
  if (!/^(\d+(_\d+)*|0x[\da-f]+)$/i.test(text)) {
    throw new UserError(`"${text.slice(0, 24)}" is not a whole number. Write it like 1200000 or 1_200_000.`);
  }
  const value = Number(text.replaceAll("_", ""));
  if (value < min || value > max) throw new UserError(`${text} is out of range. Use ${min} to ${max}.`);
  return value;
}

export const wholeNumber = (description: string, min?: number, max?: number): Field<number> =>
  scalar({ description, type: ["integer", "string"] }, (text) => parseWholeNumber(text, min, max));

export const text = (description: string): Field<string> =>
  scalar({ description }, (value) => {
    if (value === "") throw new UserError("it is empty. Give it a value.");
    return value;
  });

function parseAddress(text: string): Address {
  const digits = /^0x([\da-f]{40})$/i.exec(text)?.[1];
  if (!digits) throw new UserError("this is not an address. Write 0x and 40 hex digits.");
  const address: Address = `0x${digits.toLowerCase()}`;
  const isMixedCase = digits !== digits.toLowerCase() && digits !== digits.toUpperCase();
  if (isMixedCase && getAddress(address) !== `0x${digits}`) {
    // Offering the corrected checksum would bless the typo that the checksum caught.
    throw new UserError(
      `${text} has a bad checksum. Copy it again from its source, or write it in lower case.`,
    );
  }
  return address;
}

export const addresses = (description: string): Field<Address[]> =>
  oneOrMany(scalar({ type: ["string", "integer"] }, parseAddress), description);

/** The error never quotes the value, which usually holds a key. */
export const url = (description: string, ...protocols: string[]): Field<string> =>
  scalar({ description }, (text) => {
    if (URL.canParse(text) && !/[\s,]/.test(text) && protocols.includes(new URL(text).protocol.slice(0, -1)))
      return text;
    const starts = protocols.map((protocol) => `${protocol}://`).join(" or ");
    throw new UserError(`this is not a URL. Give one that starts with ${starts}, with no spaces or commas.`);
  });
