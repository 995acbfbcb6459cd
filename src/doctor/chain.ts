import { setTimeout as sleep } from "node:timers/promises";
import { createEvmPool } from "../chains/evm/origins.ts";
import type { Origin } from "../chains/pool/origin.ts";
import type { Pool } from "../chains/pool/pool.ts";
import type { Chain } from "../declaration/chain.ts";
import type { Project } from "../modules/project.ts";
import { about, type Finding, failureOf } from "./finding.ts";
import { checkOrigin, measureLags } from "./origin.ts";
import { createProbe } from "./probe.ts";
import { checkSocket } from "./socket.ts";
import { checkStarts } from "./start-blocks.ts";

/** Times of the clock by which each stage ends. */
export type Deadlines = { admission: number; origins: number; startBlocks: number };

const MAX_CONTRACTS = 10;
const POLL_MS = 50;

/** The pool's own admission checks the chain id and the finalized tag, as it does for `start`. */
async function admit(pool: Pool, deadline: number): Promise<void> {
  await pool.open().catch((error) => {
    if (!pool.origins.some(({ rejection }) => rejection === error)) throw error;
  });
  const isPending = ({ head, rejection, lastError }: Origin): boolean => head < 0 && !rejection && !lastError;
  while (pool.origins.some(isPending) && Date.now() < deadline) await sleep(POLL_MS);
}

function describeAbsent({ label, rejection, lastError, counts }: Origin, chain: Chain): Finding {
  if (rejection) return failureOf(label, rejection);
  const { warn } = about(label);
  if (counts.throttles > 0)
    return warn(`It is throttling (${lastError}). Wait, or use a plan with a higher limit.`);
  return warn(
    `It cannot be used: ${lastError ?? "no answer in time"}. Check its URL and key in chains.${chain.name}.rpc.`,
  );
}

export async function checkChain(project: Project, chain: Chain, deadlines: Deadlines): Promise<Finding[]> {
  const sources = project.sources.filter((source) => source.chain === chain);
  const contracts = [...new Set(sources.flatMap(({ contracts }) => contracts.addresses))].slice(
    0,
    MAX_CONTRACTS,
  );
  const socket = checkSocket(chain);
  const pool = createEvmPool(chain);
  await admit(pool, deadlines.admission);

  const admitted = pool.origins.filter(({ head }) => head >= 0);
  const probes = admitted.map((origin) => createProbe(chain, origin, contracts));
  const lags = measureLags(probes);
  const reports = await Promise.all(
    probes.map((probe, index) =>
      checkOrigin(
        probe,
        lags.then((all) => all[index]),
        deadlines.origins,
      ),
    ),
  );
  const findings = pool.origins.flatMap(
    (origin) => reports[admitted.indexOf(origin)]?.findings ?? describeAbsent(origin, chain),
  );
  findings.push(...(await socket));

  const isRejected = pool.origins.some(({ rejection }) => rejection);
  const isServed = reports.some(({ refusesLogs }) => !refusesLogs);
  // `start` waits out throttling.
  const isThrottled = pool.origins.some(({ head, counts }) => head < 0 && counts.throttles > 0);
  if (!isServed && !isRejected && !isThrottled)
    findings.push(about(chain.name).fail(`No origin can be indexed from. Mend chains.${chain.name}.rpc.`));

  const subject = `${chain.name} start blocks`;
  if (isRejected || !isServed)
    return [...findings, about(subject).warn("Not checked. Mend the origins first.")];
  return [...findings, ...(await checkStarts(pool, { ...project, sources }, subject, deadlines.startBlocks))];
}
