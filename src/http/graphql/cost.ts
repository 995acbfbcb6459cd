import { type DocumentNode, GraphQLError, Kind, type SelectionSetNode } from "graphql";
import { LIMITS } from "../limits.ts";

/** Introspection lists that lead back to types, so that nesting them multiplies the answer. */
const TYPE_LISTS = new Set(["fields", "inputFields", "interfaces", "possibleTypes"]);

/** Refuses a costly query. It runs before validation, whose own time grows with the square of the fields. */
export function checkCost({ definitions }: DocumentNode): void {
  const fragments = new Map(
    definitions.flatMap((node) =>
      node.kind === Kind.FRAGMENT_DEFINITION ? [[node.name.value, node] as const] : [],
    ),
  );
  const unvisited = new Set(fragments.values());
  let fields = 0;
  let rootFields = 0;

  function refuseIf(isOver: boolean, message: string): void {
    if (isOver) throw new GraphQLError(message, { extensions: { code: "query_too_costly" } });
  }

  function walk({ selections }: SelectionSetNode, depth: number, typeLists: number): void {
    refuseIf(depth > LIMITS.graphqlDepth, `The query passes the depth limit of ${LIMITS.graphqlDepth}.`);
    refuseIf(
      typeLists > 1,
      "The query passes the depth limit for introspection: do not nest lists of fields.",
    );
    for (const node of selections) {
      // Spreads count too, which also ends a cycle of fragments.
      refuseIf(
        ++fields > LIMITS.graphqlFields,
        `The query passes the limit of ${LIMITS.graphqlFields} fields.`,
      );
      if (node.kind === Kind.FIELD) {
        const isOver = depth === 1 && ++rootFields > LIMITS.graphqlRootFields;
        refuseIf(
          isOver,
          `The query passes the limit of ${LIMITS.graphqlRootFields} top-level fields and aliases.`,
        );
        if (node.selectionSet)
          walk(node.selectionSet, depth + 1, typeLists + Number(TYPE_LISTS.has(node.name.value)));
        continue;
      }
      const fragment = node.kind === Kind.INLINE_FRAGMENT ? node : fragments.get(node.name.value);
      if (fragment?.kind === Kind.FRAGMENT_DEFINITION) unvisited.delete(fragment);
      if (fragment) walk(fragment.selectionSet, depth, typeLists);
    }
  }

  for (const node of definitions) {
    rootFields = 0;
    if (node.kind === Kind.OPERATION_DEFINITION) walk(node.selectionSet, 1, 0);
  }
  for (const { selectionSet } of unvisited) walk(selectionSet, 2, 0);
}
