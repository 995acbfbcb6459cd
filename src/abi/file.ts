import type { AbiEvent } from "viem";
import { z } from "zod";
import { messageOf, UserError } from "../shared/errors.ts";
import { quote } from "../shared/redact.ts";
import { readTextFile } from "../shared/text-file.ts";
import { parseSignatures } from "./signature.ts";
import { parseType } from "./types.ts";

const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;

const parameter = z.object({
  name: z
    .string()
    .nullish()
    .transform((name) => name ?? ""),
  // `uint` is `uint256`, and only the long form gives the right topic.
  type: z.string().transform((type) => type.replace(/^(u?int)(?=$|\[)/, "$1256")),
  get components() {
    return z.array(parameter).optional();
  },
});

const eventItem = z.object({
  type: z.literal("event"),
  name: z.string().regex(IDENTIFIER, "expected an event name"),
  anonymous: z.boolean().default(false),
  inputs: z.array(parameter.extend({ indexed: z.boolean().default(false) })),
});

function parseEventItem(item: unknown, position: number): AbiEvent {
  const result = eventItem.safeParse(item);
  if (result.success) return result.data as AbiEvent;
  const [issue] = result.error.issues;
  throw new Error(`item ${position + 1} is not a valid event (${issue?.path.join(".")}: ${issue?.message}).`);
}

function eventsOfJson(json: unknown): AbiEvent[] {
  // Foundry and Hardhat artifacts both keep the list under `abi`.
  const items: unknown = Array.isArray(json) ? json : (json as { abi?: unknown }).abi;
  if (!Array.isArray(items)) throw new Error('expected a JSON list, or an artifact with an "abi" list.');
  if (items.every((item) => typeof item === "string")) return parseSignatures(items);
  return items.flatMap((item, position) => {
    const type: unknown = item?.type;
    if (typeof type !== "string") throw new Error(`item ${position + 1} has no "type".`);
    return type.toLowerCase().trim() === "event" ? [parseEventItem(item, position)] : [];
  });
}

function eventsOfText(text: string): AbiEvent[] {
  const withoutComments = text.replace(/\/\*[\s\S]*?\*\/|(\/\/|#).*/g, "");
  if (/^\s*[[{]/.test(withoutComments)) return eventsOfJson(JSON.parse(text));
  // A line break ends a signature unless a bracket is still open.
  const lines = [""];
  for (const line of withoutComments.split(/\r\n?|\n/)) {
    const current = `${lines.pop()} ${line}`;
    const isOpen = current.split(/[({]/).length > current.split(/[)}]/).length;
    lines.push(...(isOpen ? [current] : [current, ""]));
  }
  return parseSignatures(lines.filter((line) => line.trim() !== ""));
}

/** Refuses a list that could index nothing, or that holds an event which no log can match. */
export function checkEvents(events: AbiEvent[]): AbiEvent[] {
  if (events.length === 0)
    throw new UserError("the ABI has no events. For a proxy, use its implementation's ABI.");
  for (const { name, inputs, anonymous } of events) {
    try {
      inputs.forEach(parseType);
      const topics = inputs.filter(({ indexed }) => indexed).length + (anonymous ? 0 : 1);
      if (topics > 4) throw new Error("it has too many indexed arguments");
    } catch (error) {
      throw new UserError(`event ${name}: ${messageOf(error)}.`);
    }
  }
  return events;
}

/** The events of a JSON ABI, a Foundry or Hardhat artifact, or a list of signatures as JSON or as lines. */
export function readAbiFile(path: string): AbiEvent[] {
  const text = readTextFile(path);
  try {
    return checkEvents(eventsOfText(text));
  } catch (error) {
    const problem =
      error instanceof SyntaxError ? `not valid JSON (${quote(error.message)}).` : messageOf(error);
    throw new UserError(`${path}: ${problem}`);
  }
}
