import { digest } from "../shared/digest.ts";

export const snakeCase = (name: string): string =>
  name
    .replace(/([a-z\d])([A-Z])/g, "$1_$2")
    .replace(/([A-Z])([A-Z][a-z])/g, "$1_$2")
    .toLowerCase()
    .split(/[^a-z\d]+/)
    .filter(Boolean)
    .join("_");

export const camelCase = (snake: string): string =>
  snake.replace(/_(.)/g, (_, next: string) => next.toUpperCase());

/** A name that is too long keeps its start, and a digest of the whole tells it from its like. */
export function shortened(snake: string, maxLength: number): string {
  if (snake.length <= maxLength) return snake;
  return `${snake.slice(0, maxLength - 7).replace(/_$/, "")}_${digest(snake, 6)}`;
}
