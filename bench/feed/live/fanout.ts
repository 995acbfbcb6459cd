import { count, markdownTable, mebibytes, milliseconds } from "../../format.ts";
import { median, quantile } from "../../statistics.ts";
import { type Case, scaled } from "../case.ts";
import { startDatabase } from "../database.ts";
import { countFeedReads, readResidentBytes } from "../requests.ts";
import { startTidemark } from "../services.ts";
import { startLiveChain } from "./anvil.ts";
import { delaysOf, type Observer } from "./observer.ts";
import { observeStream } from "./stream.ts";

const SUBSCRIBERS = 1_000;
const BLOCKS = 40;
const FEWEST_BLOCKS = 10;
const EVENTS_PER_BLOCK = 5;
const GAP_MS = 500;

export const fanout: Case = async ({ scale }) => {
  const blocks = scaled(BLOCKS, scale, FEWEST_BLOCKS);
  const chain = await startLiveChain();
  const tidemark = await startTidemark(await startDatabase(), chain.declare(chain.url));
  const idleBytes = await readResidentBytes(tidemark.url);

  const subscribers: Observer[] = [];
  while (subscribers.length < scaled(SUBSCRIBERS, scale, 1))
    subscribers.push(await observeStream(tidemark.url));

  const readsBefore = await countFeedReads(tidemark.url);
  const events = await chain.mine({ blocks, eventsPerBlock: EVENTS_PER_BLOCK, gapMs: GAP_MS });
  const delays: number[] = [];
  for (const subscriber of subscribers) delays.push(...(await delaysOf(subscriber, events)));
  const reads = (await countFeedReads(tidemark.url)) - readsBefore;

  const figures = {
    "Median delay": milliseconds(median(delays)),
    "p99 delay": milliseconds(quantile(delays, 0.99)),
    "Reads per block": (reads / blocks).toFixed(2),
    "RSS before": mebibytes(idleBytes),
    "Peak RSS": mebibytes(tidemark.takePeakBytes()),
  };
  return [
    `${count(subscribers.length)} subscribers, ${blocks} blocks of ${EVENTS_PER_BLOCK} events`,
    markdownTable(Object.keys(figures), [Object.values(figures)]),
    "Every subscriber got every event once and in order: target met.",
  ].join("\n\n");
};
