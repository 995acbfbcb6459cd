import { join } from "node:path";
import { createEvmPool } from "../../src/chains/evm/origins.ts";
import { loadProject, type Project } from "../../src/modules/project.ts";
import { checkStartBlocks } from "../../src/start-blocks/index.ts";
import { createFolder } from "../support/folder.ts";
import type { Behaviour } from "../support/mock-rpc.ts";

export const load = (declaration: object) =>
  loadProject(join(createFolder({ "indexer.yaml": declaration }), "indexer.yaml"), {});

export async function openPool(project: Project) {
  const pool = createEvmPool(project.chains[0]);
  await pool.open();
  return pool;
}

export const check = async (project: Project) => checkStartBlocks(await openPool(project), project.sources);

/** The block whose state an origin uses for the one that was asked. It may throw, and -1 is an empty state. */
export type State = (block: number) => number;

export const archive: State = (block) => block;
export const ignoresPins: State = () => Infinity;
export const emptyBefore =
  (oldest: number): State =>
  (block) =>
    block < oldest ? -1 : block;
export const prunedBefore =
  (oldest: number): State =>
  (block) => {
    if (block < oldest) throw new Error("missing trie node");
    return block;
  };

/** Makes the mock answer `eth_getCode`, for contracts that were deployed in these blocks. */
export const withCode =
  (deployments: Record<string, number>, state = archive): Behaviour["respond"] =>
  (calls) => {
    if (calls[0]?.method !== "eth_getCode") return undefined;
    const replies = calls.map(({ params: [address, tag] }, id) => {
      try {
        const block = state(tag === "latest" ? Infinity : Number(tag));
        return { id, result: block >= deployments[address as string] ? "0x6080" : "0x" };
      } catch (error) {
        return { id, error: { code: -32000, message: (error as Error).message } };
      }
    });
    return Response.json(calls.length > 1 ? replies : replies[0]);
  };

export const rangeLimit =
  (blocks: number, message = `query exceeds max block range ${blocks}`): Behaviour["answer"] =>
  ({ from, to }) => {
    if (to - from >= blocks) throw new Error(message);
  };
