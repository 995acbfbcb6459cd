import { setTimeout as sleep } from "node:timers/promises";
import { Command } from "commander";
import { SOURCE } from "../chain/spec.ts";
import { startDatabase } from "../feed/database.ts";
import { startLiveChain } from "../feed/live/anvil.ts";
import { startDelayProxy } from "../feed/live/delay-proxy.ts";
import { delaysOf } from "../feed/live/observer.ts";
import { observeStream } from "../feed/live/stream.ts";
import { startTidemark } from "../feed/services.ts";
import { count, describeMachine, markdownTable, verdict } from "../format.ts";
import { erc20Source, writeDeclaration } from "../indexers/project.ts";
import { positive } from "../option-parsers.ts";
import { cleanUpAfter } from "../process/cleanup.ts";
import { quantile } from "../statistics.ts";
import { startCountingProxy } from "./counting-proxy.ts";
import { mineSteadily } from "./steady-chain.ts";

const ANVIL_CHAIN_ID = 31_337;
const BLOCKS_PER_SECOND = 10;
const LATENCY_MS = 100;
const TARGET_MS = 2_000;

const { seconds } = new Command("npm run bench:live --")
  .description("Measure the lag behind a fast chain, and the RPC calls that an idle one costs.")
  .option("--seconds <number>", "how long each of the two lasts", positive, 60)
  .parse()
  .opts<{ seconds: number }>();

function perMinute(methods: string[], elapsedMs: number): string {
  const rate = (calls: string[]): string => count((calls.length * 60_000) / elapsedMs);
  const each = [...new Set(methods)].map(
    (name) => `${rate(methods.filter((method) => method === name))} ${name}`,
  );
  return `${rate(methods)} RPC calls a minute (${each.join(", ")})`;
}

console.log(describeMachine());
await cleanUpAfter(async () => {
  const chain = await startLiveChain();
  const rpc = await startCountingProxy(await startDelayProxy(chain.url, LATENCY_MS));
  const declaration = writeDeclaration(rpc.url, {
    chain: { id: ANVIL_CHAIN_ID, finality: "latest" },
    sources: { [SOURCE]: erc20Source(chain.token) },
  });
  const { url } = await startTidemark(await startDatabase(), declaration);
  const observer = await observeStream(url);
  console.log(`${LATENCY_MS} ms of RPC latency, default polling, no WebSocket, ${seconds} s each.\n`);

  rpc.takeCalls();
  await sleep(seconds * 1000);
  console.log(`Idle: ${perMinute(rpc.takeCalls(), seconds * 1000)}.`);

  const startedAt = performance.now();
  const events = await mineSteadily(chain, Math.ceil(seconds * BLOCKS_PER_SECOND), BLOCKS_PER_SECOND);
  const elapsedMs = performance.now() - startedAt;
  const rate = ((events.length * 1000) / elapsedMs).toFixed(1);
  console.log(`At ${rate} blocks a second: ${perMinute(rpc.takeCalls(), elapsedMs)}.\n`);

  const delays = await delaysOf(observer, events);
  const lags = [0.5, 0.99, 1].map((fraction) => `${(quantile(delays, fraction) / 1000).toFixed(2)} s`);
  const headings = ["Median lag", "99th percentile", "Worst", `Under ${TARGET_MS / 1000} s`];
  console.log(markdownTable(headings, [[...lags, verdict(Math.max(...delays) < TARGET_MS)]]));
  console.log(
    "\nLag is from mining a block to its event on the feed's stream. Each arrived once and in order.",
  );
});
