import { createFolder } from "../support/folder.ts";
import { addressOf, MockChain, TOKEN, transfer } from "../support/mock-chain.ts";
import { serveChain } from "../support/mock-rpc.ts";
import { createDatabase } from "../support/postgres.ts";
import { startTidemark } from "../support/tidemark.ts";

export const OTHER = addressOf("other");
export const WINDOW = 10;

/** Two transfers of the token and one of another, in each block. */
export const traffic = (number: number) => [
  transfer(number % 7, number % 11, BigInt(number)),
  transfer(number % 13, 1, 5n, OTHER),
  transfer(number, 2, 1n),
];

type Deploy = {
  sources?: Record<string, object>;
  chains?: Record<string, MockChain>;
  lag?: number;
  env?: object;
};

/** A chain named `main`, and a way to run deployments for it side by side in one database. */
export async function createWorld(blocks = 100) {
  const main = new MockChain().mineMany(blocks, traffic);
  const database = await createDatabase();
  let deployments = 0;

  async function deploy({ sources = { token: {} }, chains = { main }, lag, env }: Deploy = {}) {
    const origins = await Promise.all(Object.values(chains).map((chain) => serveChain(chain, { lag })));
    const declaredChains = Object.entries(chains).map(([name, { id }], i) => [
      name,
      { id, rpc: origins[i].url, finality: "latest", reorgWindow: WINDOW, pollIntervalMs: 50 },
    ]);
    const declaredSources = Object.entries(sources).map(([name, source]) => [
      name,
      { module: "erc20", chain: "main", address: TOKEN, partial: true, ...source },
    ]);
    const folder = createFolder({
      "indexer.yaml": {
        chains: Object.fromEntries(declaredChains),
        sources: Object.fromEntries(declaredSources),
      },
    });
    const tidemark = await startTidemark(folder, {
      DATABASE_URL: database.url,
      DATABASE_SCHEMA: `d${deployments++}`,
      ...env,
    });
    // Behind the active deployment, it does not turn ready.
    await (lag ? tidemark.indexed("main", main.head - lag) : tidemark.ready());
    return { ...tidemark, origin: origins[0] };
  }

  const logsOf = (address: string, from?: number, to?: number) =>
    main.logs(from, to).filter((log) => log.address === address);
  return { main, database, deploy, logsOf };
}
