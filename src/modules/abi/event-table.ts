import type { AbiEvent } from "viem";
import { signatureOf, topicOf } from "../../abi/signature.ts";
import { isHashedWhenIndexed, MAX_NUMBER_BITS, parseType } from "../../abi/types.ts";
import { camelCase, shortened, snakeCase } from "../names.ts";
import {
  type ColumnKind,
  EVENT_COLUMNS,
  type HistoryTable,
  historyTable,
  MAX_COLUMN_NAME,
  MAX_TABLE_NAME,
  RESERVED_FIELDS,
} from "../table.ts";

type Input = AbiEvent["inputs"][number];

function kindOf(input: Input): ColumnKind {
  const type = parseType(input);
  if (input.indexed && isHashedWhenIndexed(type)) return "hex";
  if (type.kind === "integer") return type.bits <= MAX_NUMBER_BITS ? "int" : "bigint";
  if (type.kind === "array" || type.kind === "tuple") return "json";
  if (type.kind === "string") return "text";
  return type.kind === "bool" ? "boolean" : "hex";
}

/** A field for each input, in order. */
function fieldsOf(inputs: readonly Input[]): string[] {
  const reserved = new Set([...Object.keys(EVENT_COLUMNS), ...RESERVED_FIELDS]);
  const takenColumns = new Set<string>();
  return inputs.map((input, position) => {
    const own = snakeCase(input.name ?? "") || `arg${position}`;
    const base = reserved.has(camelCase(own)) || /^\d/.test(own) ? `arg_${own}` : own;
    for (let repeat = 1; ; repeat++) {
      // One spare letter: the digest may start a new word.
      const field = camelCase(shortened(repeat === 1 ? base : `${base}${repeat}`, MAX_COLUMN_NAME - 1));
      if (takenColumns.has(snakeCase(field))) continue;
      takenColumns.add(snakeCase(field));
      return field;
    }
  });
}

/** The name depends on the whole ABI and not on its order, so `events:` never renames a table. */
function nameOf(event: AbiEvent, abi: readonly AbiEvent[]): string {
  const base = snakeCase(event.name) || "event";
  const namesakes = abi.filter(
    (other) => other !== event && camelCase(snakeCase(other.name)) === camelCase(snakeCase(event.name)),
  );
  if (namesakes.length === 0) return base;
  const overload = `${base}_${topicOf(event).slice(2, 10)}`;
  if (namesakes.every((other) => signatureOf(other) !== signatureOf(event))) return overload;
  return `${overload}_${event.inputs.filter(({ indexed }) => indexed).length}`;
}

/** The table of one event. Its own columns are in the order of the event's inputs. */
export function eventTable(source: string, event: AbiEvent, abi: readonly AbiEvent[]): HistoryTable {
  const name = nameOf(event, abi);
  const fields = fieldsOf(event.inputs);
  return historyTable(shortened(`${snakeCase(source)}_${name}`, MAX_TABLE_NAME), {
    kind: `${source}.${name}`,
    columns: Object.fromEntries(event.inputs.map((input, position) => [fields[position], kindOf(input)])),
    indexed: fields.filter((_, position) => event.inputs[position]?.indexed),
  });
}
