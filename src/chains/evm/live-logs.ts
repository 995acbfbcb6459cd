import { memoize } from "../../shared/collections.ts";
import { mergeBlocks } from "../blocks.ts";
import type { Pool } from "../pool/pool.ts";
import { scan } from "../pool/scan.ts";
import { planSpans } from "../selection.ts";
import type { Block, Header, Interest } from "../types.ts";
import { logsOfBlock } from "./block-logs.ts";
import { createBloomTest } from "./bloom.ts";
import type { Interests } from "./interests.ts";
import type { LogQuery, LogScanners } from "./logs.ts";

/**
 * The wanted logs of consecutive unsettled headers, or undefined when the chain has moved off them.
 * `inHand` may hold all logs of one block, which spares a round trip when that is the only header.
 */
export type ReadLiveLogs = (
  headers: Header[],
  rivals: Block[],
  inHand: Block | undefined,
) => Promise<Block[] | undefined>;

export function createLiveLogs(pool: Pool, interests: Interests, scanners: LogScanners): ReadLiveLogs {
  const isInBloom = createBloomTest();

  const mayMatch = ({ bloom, number }: Header, query: LogQuery): boolean =>
    query.topics.some((topic) => isInBloom(bloom, topic)) &&
    query.addressesUpTo(number).some((address) => isInBloom(bloom, address));

  return async (headers, rivals, inHand) => {
    const first = (headers[0] as Header).number;
    const wholeBlock = memoize((header: Header) => logsOfBlock(pool, header));

    async function readQuery(query: LogQuery, from: number, to: number): Promise<Block[][]> {
      const matching = (block: Block): Block => ({
        ...block,
        logs: block.logs.filter((log) => query.matches(log, block.number)),
      });
      if (headers.length === 1 && inHand && inHand.hash === headers[0]?.hash) return [[matching(inHand)]];

      const found: Block[] = [];
      const unverified = scanners(query, async (blocks) => blocks);
      for await (const { blocks } of scan(unverified, from, to)) found.push(...blocks);
      // A node that lags or is on another fork answers with nothing, so silence that the bloom doubts is checked.
      const withLogs = new Set(found.map(({ number }) => number));
      const doubted = headers
        .slice(from - first, to - first + 1)
        .filter((header) => !withLogs.has(header.number) && mayMatch(header, query));
      const checked = await Promise.all(doubted.map(wholeBlock));
      return [found, checked.flat().map(matching)];
    }

    async function read(wanted: Interest[]): Promise<Block[][] | undefined> {
      const reads = planSpans(wanted, [], first, first + headers.length - 1).flatMap(
        ({ from, to, missing }) =>
          missing.map((selection) => readQuery(interests.queryFor(selection), from, to)),
      );
      const lists = (await Promise.all(reads)).flat();
      return lists.flat().every(({ number, hash }) => hash === headers[number - first]?.hash)
        ? lists
        : undefined;
    }

    interests.forgetAfter(first - 1);
    const announcements = await read(interests.announcements);
    if (announcements) interests.learn(mergeBlocks(announcements));
    const events = announcements && (await read(interests.events));
    if (events) {
      const bare = headers.map(({ number, hash, timestamp }) => ({ number, hash, timestamp, logs: [] }));
      return mergeBlocks([bare, ...announcements, ...events]);
    }
    // The fork was not taken, so the children of the delivered blocks still stand.
    interests.forgetAfter(first - 1);
    interests.learn(rivals);
    return undefined;
  };
}
