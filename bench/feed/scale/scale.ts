import { generateLogs } from "../../chain/logs.ts";
import type { ChainSpec } from "../../chain/spec.ts";
import { count, markdownTable, milliseconds, times, verdict } from "../../format.ts";
import { startProvider } from "../../provider/start.ts";
import { type Case, scaled } from "../case.ts";
import { chainWith, FEED_PAGE_SIZE } from "../seeded-chain.ts";
import { type Deployment, growDeployment } from "./deployment.ts";
import { FEED_PROBES } from "./feed-probes.ts";
import { checkAnswer, measureProbe } from "./probe.ts";
import { countRows } from "./stored.ts";
import { TABLE_PAGE_SIZE, tableProbes } from "./table-probes.ts";

const INDEXED_EVENTS = 50_000;
const FEWEST_EVENTS = 2_000;
const COPIES = [10, 100];
const TARGET = 1.5;

/** The sender whose transfers just fill a page in the smaller table: the rarer it is, the more a missing index shows. */
function pickSender(chain: ChainSpec): string {
  const sent = new Map<string, number>();
  for (const { event } of generateLogs(chain)) {
    if (event.name === "Transfer") sent.set(event.from, (sent.get(event.from) ?? 0) + 1);
  }
  const enough = [...sent].filter(([, transfers]) => transfers * Math.min(...COPIES) > TABLE_PAGE_SIZE);
  return enough.reduce((rarest, each) => (each[1] < rarest[1] ? each : rarest))[0];
}

export const scale: Case = async (settings) => {
  const chain = chainWith(scaled(INDEXED_EVENTS, settings.scale, FEWEST_EVENTS), settings.seed);
  const provider = await startProvider(chain);
  const deployments: Deployment[] = [];
  for (const copies of COPIES) {
    console.error(`  growing a deployment to ${count(chain.logs * copies)} rows`);
    const deployment = await growDeployment(chain, provider.url, copies);
    checkAnswer(
      (await countRows(deployment, "transfer")) + (await countRows(deployment, "approval")),
      deployment.rows,
    );
    deployments.push(deployment);
  }

  const rows: string[][] = [];
  for (const probe of [...FEED_PROBES, ...tableProbes(pickSender(chain))]) {
    const [small, large] = (await measureProbe(probe, deployments).catch((error: Error) => {
      throw new Error(`${probe.label}: ${error.message}`);
    })) as [number, number];
    const outcome = probe.isExpectedToGrow ? "expected to grow" : verdict(large / small <= TARGET);
    rows.push([
      probe.label,
      milliseconds(small),
      milliseconds(large),
      times(large / small, Math.ceil),
      outcome,
    ]);
  }

  const sizes = deployments.map(({ rows }) => `${count(rows)} rows`);
  return [
    `median times, at ${count(FEED_PAGE_SIZE)} events a feed page and ${TABLE_PAGE_SIZE} rows a table page`,
    markdownTable(["Request", ...sizes, "Ratio", `Within ${TARGET}x`], rows),
    "Every answer agrees with the tables.",
  ].join("\n\n");
};
