import type { Hex } from "viem";
import { groupBy } from "../shared/collections.ts";
import { digest } from "../shared/digest.ts";
import type { Interest, Selection } from "./types.ts";

/** Blocks in which the same selections are wanted, split into those that are at hand and those that are not. */
export type Span = { from: number; to: number; held: Selection[]; missing: Selection[] };

/** Begins the key of an emitter that stands for a factory's children. */
export const CHILDREN_PREFIX = "children:";

export const namesChildren = ({ emitters }: Selection): boolean =>
  emitters.some((emitter) => emitter.startsWith(CHILDREN_PREFIX));

export const selectionId = ({ emitters, topics }: Selection): string => digest([emitters, topics], 32);

function divide(wanted: Selection[], available: Selection[]): Pick<Span, "held" | "missing"> {
  const needs = new Map<string, Set<Hex>>();
  for (const { emitters, topics } of wanted) {
    for (const emitter of emitters) needs.set(emitter, new Set([...(needs.get(emitter) ?? []), ...topics]));
  }
  const held = available.filter(({ emitters, topics }) => {
    let isUseful = false;
    for (const emitter of emitters) {
      for (const topic of topics) if (needs.get(emitter)?.delete(topic)) isUseful = true;
    }
    return isUseful;
  });
  // Only emitters that lack the same topics share a request, so nothing unwanted is downloaded.
  const lacking = [...needs].map(([emitter, topics]) => ({ emitter, topics: [...topics].sort() }));
  const groups = groupBy(
    lacking.filter(({ topics }) => topics.length > 0),
    ({ topics }) => topics.join(),
  );
  const missing = [...groups.values()].map((group) => ({
    emitters: group.map(({ emitter }) => emitter).sort(),
    topics: group[0].topics,
  }));
  return { held, missing };
}

/** Cuts blocks `from` to `to` into spans, each saying how to read what is wanted in it. */
export function planSpans(wanted: Interest[], available: Interest[], from: number, to: number): Span[] {
  const edges = [...wanted, ...available].flatMap((interest) => [interest.from, interest.to + 1]);
  const starts = [...new Set([from, ...edges])]
    .filter((edge) => edge >= from && edge <= to)
    .sort((a, b) => a - b);
  return starts.map((start, index) => {
    const at = (interests: Interest[]): Interest[] =>
      interests.filter(({ from, to }) => from <= start && start <= to);
    return { from: start, to: (starts[index + 1] ?? to + 1) - 1, ...divide(at(wanted), at(available)) };
  });
}
