import { createEventDecoder } from "../abi/decode.ts";
import { signatureOf, topicOf } from "../abi/signature.ts";
import type { Interests } from "../chains/evm/interests.ts";
import type { Block, BlockRef, Log } from "../chains/types.ts";
import { undecoded } from "../database/bookkeeping.ts";
import type { ChainEvent, Subscription } from "../modules/module.ts";
import type { ProjectSource } from "../modules/project.ts";
import { groupBy } from "../shared/collections.ts";
import { messageOf } from "../shared/errors.ts";
import { createRunner, type Runner, type Store } from "./store.ts";

/** Runs the handler on a log. Undefined means that the log is not a valid encoding of its event. */
export type Apply = (run: Runner, block: BlockRef, log: Log) => Promise<void> | undefined;

export function applier(source: ProjectSource, { event, handler }: Subscription): Apply {
  const decode = createEventDecoder(event);
  return (run, block, log) => {
    const args = decode(log.topics, log.data);
    if (!args) return undefined;
    const event: ChainEvent = {
      args,
      source: source.name,
      chainId: source.chain.id,
      address: log.address,
      blockNumber: block.number,
      blockHash: block.hash,
      timestamp: block.timestamp,
      txHash: log.txHash,
      logIndex: log.index,
    };
    return run(handler, event);
  };
}

/** Gives each log of a block to the sources that want it, and returns how many events that made. */
export type Dispatch = (block: Block) => Promise<number>;

export function createDispatch(sources: ProjectSource[], interests: Interests, store: Store): Dispatch {
  const run = createRunner(store);
  // A source can have two events with one topic, as ERC-20 and ERC-721 transfers do.
  const routes = sources.flatMap((source) =>
    [...groupBy(source.subscriptions, ({ event }) => topicOf(event))].map(([topic, subscriptions]) => ({
      topic,
      source,
      signature: signatureOf(subscriptions[0].event),
      candidates: subscriptions.map((subscription) => ({
        isFrom: interests.testFor(subscription.emitter),
        apply: applier(source, subscription),
      })),
    })),
  );
  const routesByTopic = groupBy(routes, ({ topic }): string | undefined => topic);

  return async (block) => {
    let events = 0;
    for (const log of block.logs) {
      for (const { source, signature, candidates } of routesByTopic.get(log.topics[0]) ?? []) {
        if (block.number < source.startBlock || block.number > source.endBlock) continue;
        let isWanted = false;
        let handled: Promise<void> | undefined;
        try {
          for (const { isFrom, apply } of candidates) {
            if (handled || !isFrom(log.address, block.number)) continue;
            isWanted = true;
            handled = apply(run, block, log);
          }
          await handled;
        } catch (cause) {
          const where = `${signature} of source "${source.name}" at block ${block.number}, log ${log.index}`;
          throw new Error(`The handler failed on ${where}: ${messageOf(cause)}`, { cause });
        }
        if (handled) events++;
        else if (isWanted)
          await store.add(
            undecoded,
            source.chain.id,
            { source: source.name, event: signature },
            { logs: 1n },
          );
      }
    }
    return events;
  };
}
