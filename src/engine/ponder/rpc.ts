import type { LiveBlock } from "../../chains/follower.ts";
import type { Header } from "../../chains/types.ts";
import type { ChainReader } from "../chain-reader.ts";
import { toRpcBlock } from "./blocks.ts";
import type { Rpc } from "./internals.ts";
import { END_OF_CACHE } from "./sync-store.ts";

export type Deliver = (block: LiveBlock, replaces: number) => Promise<void>;

/** The chain as Ponder's RPC. `goLive` is called when Ponder has finished the backfill. */
export function createRpc(reader: ChainReader, settled: Header, goLive: (deliver: Deliver) => void): Rpc {
  const { reorgWindow } = reader.chain;
  let highest = settled.number + reorgWindow;

  /**
   * After a long backfill Ponder asks again, and backfills up to the reorg window below the answer.
   * It reads only the number, which must not go back even if the head does.
   */
  async function latest(): Promise<Header> {
    const head = await reader.bestHead();
    highest = Math.max(highest, Math.min(head.number, reader.lastBlock + reorgWindow));
    return { ...head, number: highest };
  }

  async function request({ method, params }: { method: string; params: [string] }): Promise<object> {
    if (method !== "eth_getBlockByNumber")
      throw new Error(`Ponder made a call that Tidemark does not answer: ${method}.`);
    const [block] = params;
    if (block === "latest") return toRpcBlock(await latest());
    return toRpcBlock(Number(block) === END_OF_CACHE ? settled : await reader.header(Number(block)));
  }

  return {
    hostnames: [],
    request: request as Rpc["request"],
    subscribe({ onBlock }) {
      goLive(async (block, replaces) => {
        // Ponder answers the first block of a fork by rolling back, and indexes it when it comes again.
        if (replaces > 0) await onBlock(toRpcBlock(block));
        if (!(await onBlock(toRpcBlock(block))))
          throw new Error(`Ponder did not accept block ${block.number}.`);
      });
    },
    async unsubscribe() {},
  };
}
