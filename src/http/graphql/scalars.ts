import { GraphQLBoolean, GraphQLError, GraphQLScalarType, GraphQLString, Kind } from "graphql";
import type { ColumnKind } from "../../modules/table.ts";

/** Takes digits, bare or quoted. They stay text, so none is lost. */
function integerScalar(name: string, description: string): GraphQLScalarType {
  function parseValue(value: unknown): string {
    if (Number.isSafeInteger(value) || (typeof value === "string" && /^-?\d+$/.test(value)))
      return String(value);
    throw new GraphQLError(`${name} takes a whole number. Above 2^53, send it as a string.`);
  }
  return new GraphQLScalarType({
    name,
    description,
    parseValue,
    parseLiteral: (node) =>
      parseValue(node.kind === Kind.INT || node.kind === Kind.STRING ? node.value : undefined),
  });
}

export const SCALARS: Record<ColumnKind, GraphQLScalarType> = {
  // GraphQL's own Int ends at 2^31, which some chain ids pass.
  int: integerScalar("SafeInt", "An integer below 2^53, as a JSON number."),
  bigint: integerScalar("BigInt", "An integer of any size, as a decimal string."),
  hex: GraphQLString,
  text: GraphQLString,
  boolean: GraphQLBoolean,
  json: new GraphQLScalarType({ name: "JSON", description: "An array or a tuple." }),
};
