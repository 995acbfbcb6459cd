import { artifacts } from "../../../demo/artifacts.ts";
import type { Market } from "../../../demo/market.ts";

export const MARKET_ABIS = { "Factory.json": artifacts.Factory.abi, "Pool.json": artifacts.Pool.abi };

export const marketSources = ({ token, factory }: Market) => ({
  token: { module: "erc20", address: token.address },
  factory: { abi: "./Factory.json", address: factory.address },
  pool: {
    abi: "./Pool.json",
    factory: { address: factory.address, abi: "./Factory.json", event: "PoolCreated", parameter: "pool" },
  },
});
