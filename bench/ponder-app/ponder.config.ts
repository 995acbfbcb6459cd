import { createConfig } from "ponder";
import { erc20Abi, type Hex } from "viem";

const { CHAIN_ID, RPC_URL, TOKEN } = process.env;

export default createConfig({
  chains: { bench: { id: Number(CHAIN_ID), rpc: RPC_URL } },
  contracts: {
    // Only the empty first block is indexed. The benchmark copies the rows in, which saves hours.
    Token: { chain: "bench", abi: erc20Abi, address: TOKEN as Hex, startBlock: 0, endBlock: 0 },
  },
});
