import {
  type Abi,
  type Address,
  createClient,
  decodeFunctionResult,
  encodeFunctionData,
  type Hex,
  http,
  type RpcTransactionReceipt,
} from "viem";
import type { Artifact } from "./compile.ts";

export type Contract = {
  address: Address;
  /** Resolves once the transaction is mined, and rejects if it reverts. */
  send(functionName: string, args?: unknown[], from?: Address): Promise<RpcTransactionReceipt>;
  read<T>(functionName: string, args?: unknown[]): Promise<T>;
};

/** A client for anvil, whose accounts are unlocked. */
export type LocalChain = {
  url: string;
  accounts: [Address, Address, ...Address[]];
  request<T>(method: string, ...params: unknown[]): Promise<T>;
  head(): Promise<number>;
  mine(blocks: number): Promise<void>;
  deploy(artifact: Artifact): Promise<Contract>;
  contractAt(address: Address, abi: Abi): Contract;
};

export async function connect(url: string): Promise<LocalChain> {
  const client = createClient({ transport: http(url, { retryCount: 0, timeout: 60_000 }) });
  const request: LocalChain["request"] = (method, ...params) => client.request({ method, params } as never);
  const accounts = await request<LocalChain["accounts"]>("eth_accounts");

  async function transact(data: Hex, to?: Address, from = accounts[0]): Promise<RpcTransactionReceipt> {
    const receipt = await request<RpcTransactionReceipt>("eth_sendTransactionSync", { from, to, data });
    if (receipt.status !== "0x1") throw new Error(`Transaction ${receipt.transactionHash} reverted.`);
    return receipt;
  }

  const contractAt = (address: Address, abi: Abi): Contract => ({
    address,
    send: (functionName, args, from) =>
      transact(encodeFunctionData({ abi, functionName, args }), address, from),
    async read<T>(functionName: string, args?: unknown[]) {
      const call = { to: address, data: encodeFunctionData({ abi, functionName, args }) };
      return decodeFunctionResult({ abi, functionName, data: await request<Hex>("eth_call", call) }) as T;
    },
  });

  return {
    url,
    accounts,
    request,
    head: async () => Number(await request("eth_blockNumber")),
    mine: (blocks) => request("anvil_mine", blocks),
    deploy: async ({ abi, bytecode }) =>
      contractAt((await transact(bytecode.object)).contractAddress as Address, abi),
    contractAt,
  };
}
