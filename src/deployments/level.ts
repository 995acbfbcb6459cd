import type { BlockRef } from "../chains/types.ts";
import type { Catalogue } from "../modules/catalogue.ts";

/** How long a switch waits for the new deployment to draw level with the old. */
export const LEVEL_WAIT_MS = 3_000;

/** A chain is compared only where both deployments aim for the same block. */
export function comparableChains(own: Catalogue, other: Catalogue): number[] {
  const aim = ({ chains, sources }: Catalogue, id: number): string => {
    const chain = chains.find((chain) => chain.id === id);
    const lastBlock = Math.max(
      ...sources.filter(({ chainId }) => chainId === id).map(({ endBlock }) => endBlock),
    );
    return [chain?.finality, chain?.repairs.length, lastBlock].join();
  };
  return own.chains.map(({ id }) => id).filter((id) => aim(own, id) === aim(other, id));
}

type Positions = Map<number, BlockRef>;

export const chainBehind = (chainIds: number[], ours: Positions, theirs: Positions): number | undefined =>
  chainIds.find((id) => (ours.get(id)?.number ?? -1) < (theirs.get(id)?.number ?? -1));
