import { vi } from "vitest";
import { deployMarket } from "../../../demo/market.ts";
import { createTraffic } from "../../../demo/traffic.ts";
import { declare, startChain } from "../../anvil/support/chain.ts";
import { MARKET_ABIS, marketSources } from "../../anvil/support/market.ts";
import { createFolder } from "../../support/folder.ts";
import { createDatabase } from "../../support/postgres.ts";
import { runCommand, startTidemark } from "../../support/tidemark.ts";
import { startRpcProxy } from "./rpc-proxy.ts";

// A test starts up to five processes in turn, which takes minutes on a machine that is busy with other suites.
vi.setConfig({ testTimeout: 240_000 });

export const REORG_WINDOW = 8;

/** An anvil with a token and a factory, and a history that is mostly past the reorg window. */
export async function startMarket(seed = "history") {
  const chain = await startChain();
  const market = await deployMarket(chain);
  let forks = 0;
  let transact = createTraffic(market, seed);

  /** Mines one block for each transaction. */
  async function trade(blocks: number) {
    for (let block = 0; block < blocks; block++) await transact();
  }

  /** Returns a function that replaces all that is mined from now on with this many other blocks. */
  async function markFork() {
    const snapshot = await chain.request("evm_snapshot");
    return async (blocks: number) => {
      await chain.request("evm_revert", snapshot);
      transact = createTraffic(market, `${seed} fork ${++forks}`);
      await trade(blocks);
    };
  }

  await trade(40);
  return { chain, market, trade, markFork };
}

/** A market, two faulty origins for it, and a database. Only the first origin is declared by default. */
export async function setUpScene(databaseUrl?: string) {
  const { chain, market, ...traffic } = await startMarket();
  const [origin, other] = [await startRpcProxy(chain.url), await startRpcProxy(chain.url)];
  const database = await createDatabase();
  const env: Record<string, string | undefined> = { DATABASE_URL: databaseUrl ?? database.url };

  const project = (settings: object = {}, sources: Record<string, object> = marketSources(market)) =>
    createFolder({
      ...MARKET_ABIS,
      "indexer.yaml": declare(chain, sources, { rpc: origin.url, reorgWindow: REORG_WINDOW, ...settings }),
    });

  return {
    ...traffic,
    chain,
    market,
    origin,
    other,
    database,
    env,
    project,
    start: (folder = project(), ...args: string[]) => startTidemark(folder, env, ["start", ...args]),
    async repair(folder: string, ...args: string[]) {
      const command = runCommand(folder, ["repair", ...args], env);
      return { code: await command.exited, output: command.output() };
    },
  };
}

export type Scene = Awaited<ReturnType<typeof setUpScene>>;
