import type { Address } from "viem";
import type { Call } from "../chains/pool/json-rpc.ts";
import type { Origin } from "../chains/pool/origin.ts";
import { RpcError } from "../chains/pool/rpc-error.ts";
import type { Chain } from "../declaration/chain.ts";
import { createPauses, outcomeOf } from "../start-blocks/patience.ts";

/** One admitted origin, to be questioned by itself. `contracts` are some of those declared on its chain. */
export type Probe = {
  chain: Chain;
  origin: Origin;
  contracts: Address[];
  /** Throws an RpcError, as a transport does, but sooner. */
  call(...call: Call): Promise<unknown>;
};

const REQUEST_MS = 4_000;
const MAX_PAUSES = 3;

export function createProbe(chain: Chain, origin: Origin, contracts: Address[]): Probe {
  const pausedFor = createPauses(MAX_PAUSES);
  async function call(...request: Call): Promise<unknown> {
    const outcome = await outcomeOf(origin.transport.call(...request), REQUEST_MS);
    if (await pausedFor(outcome)) return call(...request);
    if (outcome instanceof RpcError) throw outcome;
    return outcome;
  }
  return { chain, origin, contracts, call };
}
