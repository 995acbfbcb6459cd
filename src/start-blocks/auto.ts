import { setTimeout as sleep } from "node:timers/promises";
import { createEvmPool } from "../chains/evm/origins.ts";
import type { Origin } from "../chains/pool/origin.ts";
import type { Chain } from "../declaration/chain.ts";
import { type Project, type ProjectSource, withStartBlocks } from "../modules/project.ts";
import { groupBy } from "../shared/collections.ts";
import { UserError } from "../shared/errors.ts";
import { createCodeReader, type ReadCode } from "./code-reader.ts";
import { createLogSearch } from "./earlier-logs.ts";
import { findDeployment } from "./old-state.ts";

const OPEN_ATTEMPTS = 3;
const REOPEN_AFTER_MS = 1_000;
const SECOND_OPINION_REQUESTS = 3;

const refusal = (source: ProjectSource, problem: string): string => source.describe(["startBlock"], problem);

/**
 * The block, or why this origin cannot prove it. A first log is never used in its place: the number is
 * part of the build id, so it must not depend on which origin happened to answer.
 */
async function deploymentBlock(
  origin: Origin,
  read: ReadCode,
  source: ProjectSource,
): Promise<number | string> {
  const { addresses } = source.contracts;
  const { head } = origin;
  const codes = await Promise.all(addresses.map((address) => read(address, "latest")));
  if (codes.includes("absent")) return `has no contract at ${addresses[codes.indexOf("absent")]}`;
  if (codes.includes("unknown")) return "does not answer eth_getCode";

  const finding = await findDeployment(read, addresses, head);
  if (finding.kind !== "deployed") return "shows no block from before the deployment";
  // A node that reports pruned state as empty would pass off its oldest block as the deployment.
  const before = { addresses, from: 0, to: finding.first.block - 1 };
  const { first } = await createLogSearch([origin])(before, SECOND_OPINION_REQUESTS);
  return first ? `has a log in block ${first.block}, before its state shows a contract` : finding.first.block;
}

async function findStartBlocks(chain: Chain, sources: ProjectSource[]): Promise<Map<string, number>> {
  const pool = createEvmPool(chain);
  const blocks = new Map<string, number>();
  const obstacles = new Map<Origin, Map<ProjectSource, string>>();
  const unresolved = (): ProjectSource[] => sources.filter(({ name }) => !blocks.has(name));

  async function ask(origin: Origin): Promise<void> {
    const read = createCodeReader(origin);
    const reasons = new Map<ProjectSource, string>();
    obstacles.set(origin, reasons);
    await Promise.all(
      unresolved().map(async (source) => {
        const outcome = await deploymentBlock(origin, read, source);
        if (typeof outcome === "number") blocks.set(source.name, outcome);
        else reasons.set(source, outcome);
      }),
    );
  }

  for (let attempt = 0; attempt < OPEN_ATTEMPTS && obstacles.size < pool.origins.length; attempt++) {
    if (attempt > 0) await sleep(REOPEN_AFTER_MS);
    await pool.open();
    for (const origin of pool.origins) if (origin.head >= 0 && !obstacles.has(origin)) await ask(origin);
    if (unresolved().length === 0) return blocks;
  }

  const problems = unresolved().map((source) => {
    const reasons = pool.origins.map(
      (origin) => `${origin.label} ${obstacles.get(origin)?.get(source) ?? "does not answer"}`,
    );
    return refusal(
      source,
      `auto cannot prove the deployment block: ${reasons.join("; ")}. ` +
        `Write the block's number, or add an archive node to chains.${chain.name}.rpc.`,
    );
  });
  throw new UserError(problems.join("\n"));
}

/** The project with each `startBlock: auto` replaced by the deployment block of the source's earliest contract. */
export async function resolveAutoStarts(project: Project): Promise<Project> {
  const sources = project.sources.filter(({ autoStart }) => autoStart);
  if (sources.length === 0) return project;
  const bare = sources.find(({ contracts }) => contracts.addresses.length === 0);
  if (bare)
    throw new UserError(refusal(bare, "this source has no contract of its own to date. Write a number."));

  const byChain = [...groupBy(sources, ({ chain }) => chain)];
  const found = await Promise.all(byChain.map(([chain, sources]) => findStartBlocks(chain, sources)));
  const resolved = withStartBlocks(project, new Map(found.flatMap((blocks) => [...blocks])));
  for (const { startBlock, endBlock, describe } of resolved.sources) {
    if (endBlock < startBlock) {
      const problem = `it is before the deployment, in block ${startBlock}. Raise or remove it.`;
      throw new UserError(describe(["endBlock"], problem));
    }
  }
  return resolved;
}
