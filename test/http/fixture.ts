import { beforeAll } from "vitest";
import { tokenProject } from "../support/erc20.ts";
import { MockChain, transfer } from "../support/mock-chain.ts";
import { serveChain } from "../support/mock-rpc.ts";
import { startTidemark, type Tidemark } from "../support/tidemark.ts";

export const MAX_UINT = 2n ** 256n - 1n;

/** 300 transfers, three to a block. Values repeat, so that orders have ties; the last ten are the largest there is. */
export const chain = new MockChain().mineMany(100, (number) =>
  [0, 1, 2].map((index) => {
    const isLast = number * 3 + index > 292;
    return isLast
      ? transfer("mint", "whale", MAX_UINT)
      : transfer(number % 7, index, BigInt((number * 3 + index) % 20));
  }),
);

/** The chain, indexed once for the suite, behind two keys. */
export function useApi(databaseUrl: () => Promise<string | undefined>, http: object = {}) {
  const api = {} as Tidemark;
  beforeAll(async () => {
    const folder = tokenProject({ rpc: (await serveChain(chain)).url }, {}, { http });
    Object.assign(
      api,
      await startTidemark(folder, { API_KEYS: "first-key,second-key", DATABASE_URL: await databaseUrl() }),
    );
    await api.ready();
  });
  return api;
}
