import { distance } from "fastest-levenshtein";

const fold = (word: string): string => word.toLowerCase().replace(/[-_\s]/g, "");

/** The fix for an unknown word: the near miss if there is one, else `otherwise`. */
export function suggest(
  word: string,
  choices: readonly string[],
  otherwise = `Use one of: ${choices.join(", ")}.`,
): string {
  const gap = (choice: string): number => distance(fold(word), fold(choice));
  const [nearest] = choices.toSorted((a, b) => gap(a) - gap(b));
  if (nearest !== undefined && gap(nearest) <= Math.min(2, word.length / 3))
    return `Did you mean "${nearest}"?`;
  return otherwise;
}
