import type { Address } from "viem";
import { argumentKeys, createEventDecoder } from "../../abi/decode.ts";
import { topicOf } from "../../abi/signature.ts";
import { digest } from "../../shared/digest.ts";
import { CHILDREN_PREFIX } from "../selection.ts";
import type { Block, Factory, Interest } from "../types.ts";

/** The contracts that a factory has announced. A child counts from the start of the block that announces it. */
export type Children = {
  /** The logs that announce children. */
  announcements: Omit<Interest, "to">;
  /** Takes blocks in chain order. */
  learn(blocks: Block[]): void;
  forgetAfter(block: number): void;
  has(address: Address, block: number): boolean;
  upTo(block: number): Address[];
};

/** Names the set of children in the cache, so it covers all that decides who they are. */
export function factoryKey({ addresses, event, position, startBlock }: Factory): string {
  const indexed = event.inputs.map((input) => input.indexed === true);
  return `${CHILDREN_PREFIX}${digest([addresses.toSorted(), topicOf(event), indexed, position, startBlock], 32)}`;
}

export function createChildren({ addresses, event, position, startBlock }: Factory): Children {
  const topic = topicOf(event);
  const decode = createEventDecoder(event);
  const key = argumentKeys(event)[position] as string | number;
  const factories = new Set(addresses);
  const inOrder: Address[] = [];
  const bornAt = new Map<Address, number>();
  const has = (address: Address, block: number): boolean => (bornAt.get(address) ?? Infinity) <= block;

  return {
    announcements: { emitters: addresses, topics: [topic], from: startBlock },
    has,
    upTo: (block) => inOrder.slice(0, inOrder.findLastIndex((address) => has(address, block)) + 1),

    learn(blocks) {
      for (const { number, logs } of blocks) {
        for (const log of number < startBlock ? [] : logs) {
          if (log.topics[0] !== topic || !factories.has(log.address)) continue;
          const child = decode(log.topics, log.data)?.[key] as Address | undefined;
          if (!child || bornAt.has(child)) continue;
          bornAt.set(child, number);
          inOrder.push(child);
        }
      }
    },

    forgetAfter(block) {
      for (let last = inOrder.at(-1); last && !has(last, block); last = inOrder.at(-1)) {
        bornAt.delete(last);
        inOrder.pop();
      }
    },
  };
}
