import type { AbiEvent, Address } from "viem";
import { topicOf } from "../../abi/signature.ts";
import { groupBy } from "../../shared/collections.ts";
import { selectionId } from "../selection.ts";
import type { Block, Emitter, Interest, Selection } from "../types.ts";
import { type Children, createChildren, factoryKey } from "./children.ts";
import type { LogQuery } from "./logs.ts";

export type Want = { emitter: Emitter; event: AbiEvent; from: number; to: number };

export type EmitterTest = (address: Address, block: number) => boolean;

/** What is wanted from one chain, with the children that its factories have announced so far. */
export type Interests = {
  /** These must be read, and given to `learn`, before the same blocks' events. */
  announcements: Interest[];
  events: Interest[];
  learn(blocks: Block[]): void;
  forgetAfter(block: number): void;
  testFor(emitter: Emitter): EmitterTest;
  queryFor(selection: Selection): LogQuery;
};

const keysOf = (emitter: Emitter): string[] =>
  "factory" in emitter ? [factoryKey(emitter.factory)] : emitter.addresses;

export function createInterests(wants: Want[]): Interests {
  const factories = wants.flatMap(({ emitter, to }) => ("factory" in emitter ? [{ ...emitter, to }] : []));
  const families = new Map<string, Children>();
  const announcements = [...groupBy(factories, ({ factory }) => factoryKey(factory))].map(([key, uses]) => {
    const children = createChildren(uses[0].factory);
    families.set(key, children);
    return { ...children.announcements, to: Math.max(...uses.map(({ to }) => to)) };
  });

  function resolve(emitters: string[]): Pick<LogQuery, "addressesUpTo"> & { test: EmitterTest } {
    const fixed = new Set(emitters.filter((key) => !families.has(key)) as Address[]);
    const born = emitters.flatMap((key) => families.get(key) ?? []);
    return {
      addressesUpTo: (block) => [...new Set([...fixed, ...born.flatMap((children) => children.upTo(block))])],
      test: (address, block) => fixed.has(address) || born.some((children) => children.has(address, block)),
    };
  }

  return {
    announcements,
    events: wants.map(({ emitter, event, from, to }) => ({
      emitters: keysOf(emitter),
      topics: [topicOf(event)],
      from,
      to,
    })),
    learn(blocks) {
      for (const children of families.values()) children.learn(blocks);
    },
    forgetAfter(block) {
      for (const children of families.values()) children.forgetAfter(block);
    },
    testFor: (emitter) => resolve(keysOf(emitter)).test,
    queryFor(selection) {
      const { addressesUpTo, test } = resolve(selection.emitters);
      const topics = new Set<string | undefined>(selection.topics);
      return {
        id: selectionId(selection),
        topics: selection.topics,
        addressesUpTo,
        matches: (log, block) => topics.has(log.topics[0]) && test(log.address, block),
      };
    },
  };
}
