import { markdownTable, milliseconds, times, verdict } from "../../format.ts";
import { REPOSITORY, tablesIn } from "../../indexers/project.ts";
import { cleanUpAfter } from "../../process/cleanup.ts";
import { LATENCY_MS } from "../../provider/limits.ts";
import { median } from "../../statistics.ts";
import { type Case, scaled } from "../case.ts";
import { startDatabase } from "../database.ts";
import { PONDER_SCHEMA, startPonder, startTidemark } from "../services.ts";
import { type LiveChain, startLiveChain } from "./anvil.ts";
import { observeCommits } from "./commits.ts";
import { startDelayProxy } from "./delay-proxy.ts";
import { observeFloor } from "./floor.ts";
import { delaysOf, type Observer } from "./observer.ts";
import { observeStream } from "./stream.ts";

type Follower = (chain: LiveChain, rpcUrl: string) => Promise<Observer>;

const BLOCKS = 40;
const FEWEST_BLOCKS = 10;
const WARM_UP_BLOCKS = 10;
const GAP_MS = 200;
const TARGET = 0.5;

const followWithTidemark: Follower = async (chain, rpcUrl) => {
  const { url } = await startTidemark(await startDatabase(), chain.declare(rpcUrl));
  return observeStream(url);
};

const followWithPonder: Follower = async (chain, rpcUrl) => {
  const database = await startDatabase();
  await startPonder(database, REPOSITORY, { TIDEMARK_CONFIG: chain.declare(rpcUrl) });
  return observeCommits(database, tablesIn(PONDER_SCHEMA).transfer);
};

/** Each follower has a new chain and the machine to itself, because all would want the processor at the same moment. */
function medianDelay(follow: Follower, addedMs: number, blocks: number): Promise<number> {
  return cleanUpAfter(async () => {
    const chain = await startLiveChain();
    const observer = await follow(chain, addedMs > 0 ? await startDelayProxy(chain.url, addedMs) : chain.url);
    const events = await chain.mine({ blocks: WARM_UP_BLOCKS + blocks, eventsPerBlock: 1, gapMs: GAP_MS });
    return median((await delaysOf(observer, events)).slice(WARM_UP_BLOCKS));
  });
}

function judge(ours: number, theirs: number, floor: number): string {
  const isMet = ours <= theirs * TARGET;
  return !isMet && floor > theirs * TARGET
    ? `out of reach: the floor is ${times(floor / theirs)}`
    : verdict(isMet);
}

export const latency: Case = async ({ scale }) => {
  const blocks = scaled(BLOCKS, scale, FEWEST_BLOCKS);
  const rows: string[][] = [];
  for (const addedMs of [0, LATENCY_MS]) {
    const floor = await medianDelay(observeFloor, addedMs, blocks);
    const ours = await medianDelay(followWithTidemark, addedMs, blocks);
    const theirs = await medianDelay(followWithPonder, addedMs, blocks);
    rows.push([
      `${addedMs} ms`,
      ...[floor, ours, theirs].map(milliseconds),
      times(ours / theirs, Math.ceil),
      judge(ours, theirs, floor),
    ]);
  }
  const headings = [
    "Added to RPC",
    "Floor",
    "Tidemark's stream",
    "Stock Ponder's row",
    "Ratio",
    `At most ${TARGET}x`,
  ];
  return [
    `median time from mining a block, over ${blocks} blocks`,
    markdownTable(headings, rows),
    "Every event arrived once and in order. The floor is the announcement and one eth_getLogs.",
  ].join("\n\n");
};
