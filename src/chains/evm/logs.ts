import type { Address, Hex } from "viem";
import { entry, memoize } from "../../shared/collections.ts";
import { countLogs, filterLogs, mergeBlocks } from "../blocks.ts";
import { type AdaptiveLimit, createAdaptiveLimit } from "../pool/adaptive-limit.ts";
import type { Origin } from "../pool/origin.ts";
import type { Pool } from "../pool/pool.ts";
import { isFailure, RpcError } from "../pool/rpc-error.ts";
import type { Scanner } from "../pool/scan.ts";
import type { Block, Chunk, Log } from "../types.ts";
import { logsFromReceipts } from "./block-logs.ts";
import { type FilterShape, fitFilter, getLogs, narrowShape, widestShape } from "./filter-shape.ts";
import { blamesSize, statedBlockLimit } from "./refusals.ts";
import { type LogFilter, mayBeCut, parseLogs } from "./wire.ts";

/** A selection with its emitters resolved to addresses. */
export type LogQuery = {
  id: string;
  topics: Hex[];
  addressesUpTo(block: number): Address[];
  matches(log: Log, block: number): boolean;
};

/** Completes or rejects the blocks that an origin gave. It rejects by throwing an RpcError. */
export type Verify = (blocks: Block[], origin: Origin) => Promise<Block[]>;

const FIRST_RANGE = 1_000;
const MAX_RANGE = 5_000_000;
/** Half of the commonest cap on a reply, which leaves room for the density to rise. */
const LOGS_PER_REPLY = 5_000;

export type LogScanner = Pick<Scanner, "pace"> & {
  read(from: number, to: number): Promise<Chunk & { origin: Origin }>;
};

/** `pool` narrows the origins that are asked. */
export type LogScanners = (query: LogQuery, verify: Verify, pool?: Pool) => LogScanner;

/** Scanners for one chain. They share what is learned about each origin. */
export function createLogScanners(allOrigins: Pool): LogScanners {
  const shapeOf = memoize<Origin, FilterShape>(widestShape);
  // A cap on the reply binds each query at another width.
  const rangesOf = memoize<string, (origin: Origin) => AdaptiveLimit>(() =>
    memoize(() => createAdaptiveLimit(FIRST_RANGE, MAX_RANGE)),
  );

  return (query, verify, pool = allOrigins) => {
    const rangeOf = rangesOf(query.id);
    const trials = new Map<Origin, Promise<boolean>>();
    const retried = new Set<number>();

    /** Requests that are refused together share one trial. */
    const isAboutShape = (origin: Origin, filter: LogFilter, refusal: RpcError): Promise<boolean> =>
      entry(trials, origin, () =>
        narrowShape(origin, shapeOf(origin), filter, refusal).finally(() => trials.delete(origin)),
      );

    /** Learns from a failed request. Returns whether its one block is too large for `eth_getLogs`. */
    async function learn(origin: Origin, filter: LogFilter, error: unknown): Promise<boolean> {
      const width = filter.to - filter.from + 1;
      // Many origins time out on a wide range and never say why.
      if (isFailure(error, "broken")) rangeOf(origin).refused(width);
      if (!isFailure(error, "refused")) throw error;
      const known = rangeOf(origin).recall(width);
      if (!blamesSize(error.message) && known !== "refused") {
        // A width that has worked may have failed by chance, so it gets a second try.
        if (known === "accepted" && !retried.delete(filter.from)) {
          retried.add(filter.from);
          return false;
        }
        if (await isAboutShape(origin, filter, error)) return false;
      }
      rangeOf(origin).refused(width, statedBlockLimit(error.message));
      return width === 1;
    }

    async function ask(origin: Origin, from: number, wantedTo: number): Promise<Chunk | "too large"> {
      const range = rangeOf(origin);
      let to = Math.min(wantedTo, from + range.next - 1);
      const width = to - from + 1;
      range.sent(width);
      const wanted = { addresses: query.addressesUpTo(to), topics: query.topics, from, to };
      const replies: Block[][] = [];
      for (const filter of fitFilter(wanted, shapeOf(origin))) {
        let reply: unknown;
        try {
          reply = await getLogs(origin, filter);
        } catch (error) {
          return (await learn(origin, filter, error)) ? "too large" : { to: from - 1, blocks: [] };
        }
        const blocks = parseLogs(reply, filter);
        if (mayBeCut(reply)) to = Math.min(to, (blocks.at(-1)?.number ?? from) - 1);
        replies.push(blocks);
      }
      if (to < from) return "too large";
      range.accepted(to - from + 1, (width * LOGS_PER_REPLY) / Math.max(0, ...replies.map(countLogs)));
      try {
        return { to, blocks: mergeBlocks(replies).filter(({ number }) => number <= to) };
      } catch (error) {
        throw new RpcError("broken", (error as Error).message);
      }
    }

    return {
      pace() {
        const origins = pool.usable();
        return {
          width: Math.max(...origins.map((origin) => rangeOf(origin).next)),
          concurrency: origins.reduce((sum, { concurrency }) => sum + concurrency, 0),
        };
      },

      async read(from, to) {
        const [origin, answer] = await pool.run(
          to,
          async (origin) => [origin, await ask(origin, from, to)] as const,
        );
        const chunk =
          answer === "too large" ? { to: from, blocks: await logsFromReceipts(pool, from) } : answer;
        try {
          return {
            origin,
            to: chunk.to,
            blocks: await verify(filterLogs(chunk.blocks, query.matches), origin),
          };
        } catch (error) {
          if (!(error instanceof RpcError)) throw error;
          pool.blame(origin, error);
          return { origin, to: from - 1, blocks: [] };
        }
      },
    };
  };
}
