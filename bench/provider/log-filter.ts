import { TOKEN } from "../chain/spec.ts";
import type { TokenEvent } from "../chain/token.ts";
import { SELECTORS, topicsOf } from "./encoding.ts";

type Choices = string | string[] | null | undefined;

export type LogFilter = {
  fromBlock?: string;
  toBlock?: string;
  blockHash?: string;
  address?: Choices;
  topics?: Choices[] | null;
};

/** Absent, null and an empty list all accept anything. */
function accepted(choices: Choices): Set<string> | undefined {
  const list = [choices ?? []].flat();
  return list.length === 0 ? undefined : new Set(list.map((choice) => choice.toLowerCase()));
}

export function createMatcher(filter: LogFilter): (event: TokenEvent) => boolean {
  if (accepted(filter.address)?.has(TOKEN) === false) return () => false;
  const wanted = (filter.topics ?? []).map(accepted);
  // The usual filter names events only, and then no log's topics need encoding.
  if (wanted.slice(1).every((set) => !set)) return ({ name }) => wanted[0]?.has(SELECTORS[name]) ?? true;
  return (event) => {
    const topics = topicsOf(event);
    return wanted.every((set, position) => set?.has(topics[position] ?? "") ?? true);
  };
}
