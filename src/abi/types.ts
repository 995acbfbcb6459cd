import type { AbiParameter } from "viem";

/** An ABI type, parsed once for the decoder and for the table builder. */
export type AbiType =
  | { kind: "address" | "bool" | "string" | "bytes" }
  | { kind: "integer"; signed: boolean; bits: number }
  | { kind: "fixedBytes"; size: number }
  | { kind: "array"; element: AbiType; length: number | undefined }
  | { kind: "tuple"; names: string[] | undefined; members: AbiType[] };

/** Integers up to this width decode to a number, as in viem's types. Wider ones decode to a bigint. */
export const MAX_NUMBER_BITS = 48;

/** The names of a parameter list, when each has one of its own. */
export function distinctNames(parameters: readonly AbiParameter[]): string[] | undefined {
  const names = parameters.map(({ name }) => name ?? "");
  const usable = names.every((name) => name !== "" && name !== "__proto__");
  return usable && new Set(names).size === names.length ? names : undefined;
}

export function parseType(parameter: AbiParameter): AbiType {
  const { type } = parameter;
  const [, element, length] = /^(.+)\[([1-9]\d*)?\]$/.exec(type) ?? [];
  if (element) {
    const elementType = parseType({ ...parameter, type: element });
    return { kind: "array", element: elementType, length: length ? Number(length) : undefined };
  }
  if (type === "tuple" && "components" in parameter && parameter.components.length > 0) {
    const { components } = parameter;
    return { kind: "tuple", names: distinctNames(components), members: components.map(parseType) };
  }
  if (type === "address" || type === "bool" || type === "string" || type === "bytes") return { kind: type };
  if (type === "function") return { kind: "fixedBytes", size: 24 };

  const [, base, digits] = /^(uint|int|bytes)([1-9]\d*)$/.exec(type) ?? [];
  const width = Number(digits);
  if (base === "bytes" && width <= 32) return { kind: "fixedBytes", size: width };
  if (base?.endsWith("int") && width <= 256 && width % 8 === 0) {
    return { kind: "integer", signed: base === "int", bits: width };
  }
  throw new Error(`"${type}" is not an ABI type that Tidemark can decode`);
}

/** An indexed argument of such a type is logged only as its keccak-256 hash. */
export const isHashedWhenIndexed = ({ kind }: AbiType): boolean =>
  kind === "string" || kind === "bytes" || kind === "array" || kind === "tuple";
