import { setTimeout as sleep } from "node:timers/promises";
import { type Address, encodeFunctionData, type Hex, type RpcLog } from "viem";
import { spawnAnvil } from "../../../demo/anvil.ts";
import { connect } from "../../../demo/chain.ts";
import { SOURCE } from "../../chain/spec.ts";
import { erc20Source, writeDeclaration } from "../../indexers/project.ts";
import { cleanUpAtExit } from "../../process/cleanup.ts";

/** `minedAt` is when anvil was told to mine the event's block, on the clock of `performance.now()`. */
export type MinedEvent = { id: string; minedAt: number };

export type Traffic = { blocks: number; eventsPerBlock: number; gapMs: number };

export type LiveChain = {
  url: string;
  wsUrl: string;
  token: Address;
  /** Writes a declaration that follows the token at the latest block, and returns its path. */
  declare(rpcUrl: string): string;
  /** Gives the events in the chain's order, as anvil's own logs have them. */
  mine(traffic: Traffic): Promise<MinedEvent[]>;
};

const ANVIL_CHAIN_ID = 31_337;

export const idOf = ({ transactionHash, logIndex }: RpcLog): string =>
  `${ANVIL_CHAIN_ID}:${transactionHash}:${Number(logIndex)}`;

/** An anvil with a token on it, which mines only when told to. */
export async function startLiveChain(): Promise<LiveChain> {
  // Importing this compiles the contracts, which the other cases need not wait for.
  const { Token } = (await import("../../../demo/artifacts.ts")).artifacts;
  const anvil = spawnAnvil();
  cleanUpAtExit(() => void anvil.stop());
  const address = await anvil.address;
  const [url, wsUrl] = [`http://${address}`, `ws://${address}`];
  const chain = await connect(url);
  const { address: token } = await chain.deploy(Token);
  await chain.request("evm_setAutomine", false);

  const [from, holder] = chain.accounts;
  const data = encodeFunctionData({ abi: Token.abi, functionName: "mint", args: [holder, 1n] });
  const mint = { from, to: token, data, gas: "0x20000" };

  return {
    url,
    wsUrl,
    token,
    declare: (rpcUrl) =>
      writeDeclaration(rpcUrl, {
        chain: { id: ANVIL_CHAIN_ID, ws: wsUrl, finality: "latest" },
        sources: { [SOURCE]: erc20Source(token) },
      }),

    async mine({ blocks, eventsPerBlock, gapMs }) {
      const first = (await chain.head()) + 1;
      const times: number[] = [];
      for (let block = 0; block < blocks; block++) {
        for (let event = 0; event < eventsPerBlock; event++)
          await chain.request<Hex>("eth_sendTransaction", mint);
        times.push(performance.now());
        await chain.request("evm_mine");
        await sleep(gapMs);
      }
      const logs = await chain.request<RpcLog[]>("eth_getLogs", { fromBlock: `0x${first.toString(16)}` });
      if (logs.length !== blocks * eventsPerBlock)
        throw new Error(`anvil mined ${logs.length} events in ${blocks} blocks.`);
      return logs.map((log) => ({
        id: idOf(log),
        minedAt: times[Number(log.blockNumber) - first] as number,
      }));
    },
  };
}
