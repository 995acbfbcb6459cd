import { type AnvilOptions, spawnAnvil } from "../../../demo/anvil.ts";
import { connect, type LocalChain } from "../../../demo/chain.ts";
import { cleanUp } from "../../support/cleanup.ts";

/** Mining this many blocks moves all earlier ones out of the default reorg window. */
export const PAST_THE_WINDOW = 70;

export async function startChain(options?: AnvilOptions) {
  const anvil = spawnAnvil(options);
  cleanUp(anvil.stop);
  return { ...(await connect(`http://${await anvil.address}`)), stop: anvil.stop };
}

/** A declaration whose sources are all on this chain, which it names `anvil`. */
export const declare = (chain: LocalChain, sources: Record<string, object>, settings: object = {}) => ({
  chains: { anvil: { id: 31337, rpc: chain.url, finality: "latest", pollIntervalMs: 50, ...settings } },
  sources: Object.fromEntries(
    Object.entries(sources).map(([name, source]) => [name, { chain: "anvil", ...source }]),
  ),
});
