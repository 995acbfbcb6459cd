import { expect } from "vitest";
import type { FeedEvent, FeedItem } from "../../src/client/types.d.ts";
import { transfersOf } from "./erc20.ts";
import type { MockChain } from "./mock-chain.ts";
import type { Tidemark } from "./tidemark.ts";

/** A feed consumer that keeps its events, applies undo, and fails on a repeat. */
export class Consumer {
  events: FeedEvent[] = [];
  undos: FeedItem[] = [];
  cursor = "";

  constructor(readonly filters = "") {}

  apply(items: FeedItem[]) {
    const held = new Set(this.events.map(({ source, id }) => source + id));
    for (const item of items) {
      if (item.type === "undo") {
        this.undos.push(item);
        const isDropped = ({ chainId, blockNumber }: FeedEvent) =>
          chainId === item.chainId && blockNumber > item.afterBlock;
        for (const { source, id } of this.events.filter(isDropped)) held.delete(source + id);
        this.events = this.events.filter((event) => !isDropped(event));
      } else if (item.type === "event") {
        if (held.has(item.source + item.id)) throw new Error(`${item.id} of ${item.source} came twice.`);
        held.add(item.source + item.id);
        this.events.push(item);
      }
    }
  }

  async step(tidemark: Tidemark, query = "") {
    const page = await tidemark.json(`/v1/feed?cursor=${this.cursor}&${this.filters}&${query}`);
    expect(page.error).toBeUndefined();
    this.apply(page.items);
    this.cursor = page.cursor;
    return page;
  }

  /** Reads until it has caught up, and returns the items that it got. */
  async drain(tidemark: Tidemark, query = "") {
    const items = [];
    for (let isDone = false; !isDone; ) {
      const page = await this.step(tidemark, query);
      items.push(...page.items);
      isDone = page.caughtUp;
    }
    return items;
  }

  eventsOf(chain: MockChain) {
    return this.events.filter(({ chainId }) => chainId === chain.id);
  }
}

/** The feed items that the logs imply. */
export const itemsOf = (chain: MockChain, logs = chain.logs()) =>
  transfersOf(chain, logs).map(({ from, to, value, ...common }) => ({
    type: "event",
    kind: "erc20.transfer",
    ...common,
    data: { from, to, value },
  }));

export const atHeadOf = (tidemark: Tidemark, chains: Record<string, MockChain>) =>
  tidemark.until("reached the heads", async () => {
    const status = await tidemark.json("/status");
    return Object.entries(chains).every(
      ([name, chain]) => status[name].block.hash === chain.at(chain.head)?.block.hash,
    );
  });
