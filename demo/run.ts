import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { handleExit } from "../src/cli/exit.ts";
import { UserError } from "../src/shared/errors.ts";
import { log } from "../src/shared/log.ts";
import { spawnAnvil } from "./anvil.ts";
import { connect } from "./chain.ts";
import { deployMarket } from "./market.ts";
import type { Server } from "./server.ts";
import { spawnTidemark } from "./tidemark.ts";
import { createTraffic } from "./traffic.ts";

/** More blocks than the reorg window holds, so that the demo begins with a bulk backfill. */
const HISTORY = 150;
const TRAFFIC_EVERY_MS = 500;
const QUERY = '{ erc20Transfers(orderDirection: "desc", limit: 3) { totalCount items { from to value } } }';

const guide = (url: string, rpcUrl: string): string => `
The demo is ready, and new transactions keep coming.

  Explorer  ${url}/explorer
  GraphQL   ${url}/graphql
  REST      ${url}/v1/tables/pool_swap?limit=3
  Health    ${url}/v1/health
  anvil     ${rpcUrl}

  curl -s ${url}/graphql -H 'content-type: application/json' -d '${JSON.stringify({ query: QUERY })}'

Ctrl-C stops it and deletes its data.
`;

const exit = handleExit();

/** Ctrl-C reaches the servers too. The pause lets it arrive here, so that their end is not taken for a fault. */
const fail = (error: unknown): void => void setTimeout(exit.fail, 200, error);

/** Ties the server's life to the demo's, in both directions, and returns its address. */
function supervise(name: string, server: Server): Promise<string> {
  const failure = new UserError(`${name} has stopped, so the demo ends.`);
  exit.defer(server.stop);
  void server.exited.then(() => fail(failure));
  return server.address.catch(() => Promise.reject(failure));
}

async function run(): Promise<never> {
  const folder = mkdtempSync(join(tmpdir(), "tidemark-demo-"));
  exit.defer(() => rmSync(folder, { recursive: true, force: true }));

  const rpcUrl = `http://${await supervise("anvil", spawnAnvil())}`;
  log.info(`Deploying a token and a pool factory to anvil, and making ${HISTORY} blocks of history`);
  const market = await deployMarket(await connect(rpcUrl));
  const transact = createTraffic(market, "demo");
  for (let block = 0; block < HISTORY; block++) await transact();

  const tidemark = spawnTidemark(folder, rpcUrl, market);
  tidemark.stdout.pipe(process.stdout);
  const url = await supervise("Tidemark", tidemark);
  while (!(await fetch(`${url}/ready`).catch(() => undefined))?.ok) await sleep(100);
  console.log(guide(url, rpcUrl));

  for (;;) {
    await transact();
    await sleep(TRAFFIC_EVERY_MS);
  }
}

await run().catch(fail);
