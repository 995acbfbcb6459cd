import type { AbiEvent, Hex } from "viem";
import { bytesToText } from "./text.ts";
import { type AbiType, distinctNames, isHashedWhenIndexed, MAX_NUMBER_BITS, parseType } from "./types.ts";

/** Arguments by name, or by position when a name is missing or repeated. */
export type EventArguments = Record<string | number, unknown>;

/** Returns undefined when the log is not a valid encoding of the event. */
export type EventDecoder = (topics: readonly Hex[], data: Hex) => EventArguments | undefined;

/** Offsets and sizes in this file count hex digits. */
const WORD = 64;
const ZEROS = "0".repeat(WORD);
const MALFORMED = Symbol("malformed");

/** Each word is paid for once, so offsets that point at each other cannot blow a small log up. */
type Input = { hex: string; budget: number };
type Reader = { dynamic: boolean; headSize: number; read(input: Input, at: number): unknown };

function check(condition: boolean): asserts condition {
  if (!condition) throw MALFORMED;
}

function take(input: Input, at: number, size: number): string {
  input.budget -= size;
  check(input.budget >= 0 && at + size <= input.hex.length);
  return input.hex.slice(at, at + size);
}

const takeCount = (input: Input, at: number): number => Number.parseInt(take(input, at, WORD), 16);

function takeBytes(input: Input, at: number): string {
  return take(input, at + WORD, takeCount(input, at) * 2);
}

function takeList(
  input: Input,
  start: number,
  length: number,
  readerAt: (index: number) => Reader,
): unknown[] {
  const values: unknown[] = [];
  for (let index = 0, at = start; index < length; index++) {
    const reader = readerAt(index);
    values.push(reader.read(input, reader.dynamic ? start + takeCount(input, at) * 2 : at));
    at += reader.headSize;
  }
  return values;
}

const dynamic = (read: Reader["read"]): Reader => ({ dynamic: true, headSize: WORD, read });

const oneWord = (convert: (word: string) => unknown): Reader => ({
  dynamic: false,
  headSize: WORD,
  read: (input, at) => convert(take(input, at, WORD)),
});

function composite(parts: Reader[], repeats: number, read: Reader["read"]): Reader {
  if (parts.some((part) => part.dynamic)) return dynamic(read);
  return { dynamic: false, headSize: repeats * parts.reduce((sum, part) => sum + part.headSize, 0), read };
}

function integerReader(signed: boolean, bits: number): Reader {
  return oneWord((word) => {
    const value = signed ? BigInt.asIntN(256, BigInt(`0x${word}`)) : BigInt(`0x${word}`);
    if (bits < 256) check(value === (signed ? BigInt.asIntN : BigInt.asUintN)(bits, value));
    return bits <= MAX_NUMBER_BITS ? Number(value) : value;
  });
}

/** A word whose value lies in digits `from` to `to`, with zeros around it. */
const paddedHex = (from: number, to: number): Reader => {
  const [before, after] = [ZEROS.slice(0, from), ZEROS.slice(to)];
  return oneWord((word) => {
    check(word.startsWith(before) && word.endsWith(after));
    return `0x${word.slice(from, to)}`;
  });
};

function readerOf(type: AbiType): Reader {
  switch (type.kind) {
    case "address":
      return paddedHex(24, WORD);
    case "fixedBytes":
      return paddedHex(0, type.size * 2);
    case "integer":
      return integerReader(type.signed, type.bits);
    case "bool": {
      const bit = integerReader(false, 1);
      return { ...bit, read: (input, at) => bit.read(input, at) === 1 };
    }
    case "bytes":
      return dynamic((input, at) => `0x${takeBytes(input, at)}`);
    case "string":
      return dynamic((input, at) => bytesToText(Buffer.from(takeBytes(input, at), "hex")));
    case "array": {
      const { length } = type;
      const element = readerOf(type.element);
      return length === undefined
        ? dynamic((input, at) => takeList(input, at + WORD, takeCount(input, at), () => element))
        : composite([element], length, (input, at) => takeList(input, at, length, () => element));
    }
    case "tuple": {
      const members = type.members.map(readerOf);
      return composite(members, 1, (input, at) => {
        const values = takeList(input, at, members.length, (index) => members[index] as Reader);
        return type.names
          ? Object.fromEntries(type.names.map((name, index) => [name, values[index]]))
          : values;
      });
    }
  }
}

const inputOf = (hex: Hex): Input => ({ hex: hex.slice(2), budget: hex.length - 2 });

/** The key of each input in the decoded arguments. */
export const argumentKeys = (event: AbiEvent): (string | number)[] =>
  distinctNames(event.inputs) ?? event.inputs.map((_, index) => index);

/**
 * Stricter than viem's decoder, which accepts a wrong topic count and dirty padding, and turns
 * different invalid strings into the same one. Hex comes out in the case that it went in.
 */
export function createEventDecoder(event: AbiEvent): EventDecoder {
  const keys = argumentKeys(event);
  const inputs = event.inputs.map((input, index) => {
    const type = parseType(input);
    const reader = input.indexed && isHashedWhenIndexed(type) ? paddedHex(0, WORD) : readerOf(type);
    return { key: keys[index] as string | number, indexed: input.indexed, reader };
  });
  const inTopics = inputs.filter(({ indexed }) => indexed);
  const inData = inputs.filter(({ indexed }) => !indexed);
  const dataReader = (index: number): Reader => inData[index]?.reader as Reader;
  const byPosition = typeof keys[0] === "number";

  return (topics, data) => {
    if (topics.length !== inTopics.length + 1) return undefined;
    try {
      const args = (byPosition ? [] : {}) as EventArguments;
      const values = takeList(inputOf(data), 0, inData.length, dataReader);
      let index = 0;
      for (const { key, reader } of inTopics) args[key] = reader.read(inputOf(topics[++index] as Hex), 0);
      index = 0;
      for (const { key } of inData) args[key] = values[index++];
      return args;
    } catch (error) {
      if (error === MALFORMED) return undefined;
      throw error;
    }
  };
}
