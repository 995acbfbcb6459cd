import { createCodeReader } from "../start-blocks/code-reader.ts";
import { about, type Finding } from "./finding.ts";
import type { Probe } from "./probe.ts";

const CONSEQUENCE = "Start blocks may stay unproved and auto may fail. Add an archive node if you need them.";

/** Old state is honoured when a contract that exists now is absent from block 0, and later blocks are answered too. */
export async function checkState({ origin, contracts }: Probe): Promise<Finding[]> {
  const { ok, warn } = about(origin.label);
  const read = createCodeReader(origin);
  const latest = await Promise.all(contracts.map((address) => read(address, "latest")));
  if (latest.includes("unknown")) return [warn(`It does not answer eth_getCode. ${CONSEQUENCE}`)];

  const missing = contracts
    .filter((_, index) => latest[index] === "absent")
    .map((address) => warn(`It has no contract at ${address}. Check the address and its chain.`));
  const witnesses = contracts.filter((_, index) => latest[index] === "present");
  const [witness] = witnesses;
  if (!witness) return missing;

  // A pruned node may still hold the state of block 0.
  const [atGenesis, later] = await Promise.all([
    Promise.all(witnesses.map((address) => read(address, 0))),
    Promise.all([Math.min(1, origin.head), Math.floor(origin.head / 2)].map((block) => read(witness, block))),
  ]);
  if ([...atGenesis, ...later].includes("unknown"))
    return [...missing, warn(`It refuses old state. ${CONSEQUENCE}`)];
  if (atGenesis.includes("absent")) return [...missing, ok("It honours old state.")];
  const doubt = "It ignores the block in a state call, unless the contracts date from block 0.";
  return [...missing, warn(`${doubt} ${CONSEQUENCE}`)];
}
