import type { ChainConfig, ContractConfig } from "ponder";
import type { Emitter } from "../chains/types.ts";
import type { StockProject } from "./project.ts";

function addressOf(emitter: Emitter): unknown {
  if ("addresses" in emitter) return emitter.addresses;
  const { addresses, event, position, startBlock } = emitter.factory;
  // Ponder finds the child by name, and the argument may have none.
  const inputs = event.inputs.map((input, index) => ({ ...input, name: `arg${index}` }));
  return { address: addresses, event: { ...event, inputs }, parameter: `arg${position}`, startBlock };
}

export function stockConfig({ project, contracts }: StockProject): {
  chains: Record<string, ChainConfig>;
  contracts: Record<string, ContractConfig>;
} {
  return {
    chains: Object.fromEntries(
      project.chains.map(({ name, id, rpc, ws, pollIntervalMs }) => [
        name,
        { id, rpc, ws, pollingInterval: Math.max(pollIntervalMs, 100) },
      ]),
    ),
    contracts: Object.fromEntries(
      contracts.map(({ name, source, subscription }) => [
        name,
        {
          chain: source.chain.name,
          abi: [subscription.event],
          address: addressOf(subscription.emitter),
          startBlock: source.startBlock,
          endBlock: Number.isFinite(source.endBlock) ? source.endBlock : undefined,
        } as ContractConfig,
      ]),
    ),
  };
}
