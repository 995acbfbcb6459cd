import { type Address, parseEther, parseEventLogs } from "viem";
import { artifacts } from "./artifacts.ts";
import type { Contract, LocalChain } from "./chain.ts";

export type Market = {
  accounts: Address[];
  token: Contract;
  factory: Contract;
  createPool(name: string): Promise<Contract>;
};

/** Deploys the token and the factory, and gives each account some tokens. */
export async function deployMarket(chain: LocalChain): Promise<Market> {
  const token = await chain.deploy(artifacts.Token);
  const factory = await chain.deploy(artifacts.Factory);
  const accounts = chain.accounts.slice(0, 5);
  for (const account of accounts) await token.send("mint", [account, parseEther("1000000")]);

  return {
    accounts,
    token,
    factory,
    async createPool(name) {
      const { logs } = await factory.send("createPool", [name]);
      const [created] = parseEventLogs({ abi: artifacts.Factory.abi, logs });
      const { pool } = (created as { args: unknown }).args as { pool: Address };
      return chain.contractAt(pool.toLowerCase() as Address, artifacts.Pool.abi);
    },
  };
}
