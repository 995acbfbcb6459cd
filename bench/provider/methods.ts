import { blockNumberOf } from "../chain/blocks.ts";
import { CHAIN_ID, type ChainSpec } from "../chain/spec.ts";
import { createBlockRenderer } from "./block-renderer.ts";
import { quantity } from "./encoding.ts";
import { MAX_BLOCK_RANGE, MAX_LOGS } from "./limits.ts";
import { createMatcher, type LogFilter } from "./log-filter.ts";
import { createLogStore, renderLogs } from "./log-store.ts";
import { INVALID_PARAMS, METHOD_NOT_FOUND, RpcError } from "./rpc-error.ts";

/** JSON text in pieces, so that stored logs are not re-encoded on their way out. */
export type Json = (string | Buffer)[];
export type Methods = (method: string, params: unknown[]) => Json;

const HEAD_TAGS = new Set(["latest", "safe", "finalized", "pending"]);

export function createMethods(chain: ChainSpec): Methods {
  const head = chain.blocks;
  const store = createLogStore(chain);
  const renderBlock = createBlockRenderer(chain, store);

  function parseBlock(tag: string): number {
    if (/^0x[0-9a-f]+$/i.test(tag)) return Number(tag);
    if (HEAD_TAGS.has(tag)) return head;
    if (tag === "earliest") return 0;
    throw new RpcError(INVALID_PARAMS, `invalid block number ${tag}`);
  }

  function getBlock(number: number | undefined, full: unknown): Json {
    return [number === undefined || number > head ? "null" : renderBlock(number, full === true)];
  }

  function rangeOf({ blockHash, fromBlock, toBlock }: LogFilter): [number, number] {
    if (!blockHash) return [parseBlock(fromBlock ?? "latest"), parseBlock(toBlock ?? "latest")];
    const number = blockNumberOf(chain.seed, blockHash);
    if (number === undefined || number > head) throw new RpcError(-32001, "block not found");
    return [number, number];
  }

  // The two limit errors are worded as reth words them, which both Ponder and Envio recognise.
  function getLogs(filter: LogFilter): Json {
    const [from, to] = rangeOf(filter);
    if (from > to) throw new RpcError(INVALID_PARAMS, "invalid block range params");
    if (to - from + 1 > MAX_BLOCK_RANGE) {
      throw new RpcError(INVALID_PARAMS, `query exceeds max block range ${MAX_BLOCK_RANGE}`);
    }
    const matches = createMatcher(filter);
    const found = [];
    for (const stored of store.inBlocks(from, to)) {
      if (!matches(stored.log.event)) continue;
      if (found.push(stored) > MAX_LOGS) {
        const retry = `retry with the range ${from}-${Math.max(from, stored.log.block - 1)}`;
        throw new RpcError(INVALID_PARAMS, `query exceeds max results ${MAX_LOGS}, ${retry}`);
      }
    }
    return renderLogs(found);
  }

  return (method, [first, second]) => {
    switch (method) {
      case "eth_chainId":
        return [`"${quantity(CHAIN_ID)}"`];
      case "eth_blockNumber":
        return [`"${quantity(head)}"`];
      case "eth_getBlockByNumber":
        return getBlock(parseBlock(String(first)), second);
      case "eth_getBlockByHash":
        return getBlock(blockNumberOf(chain.seed, String(first)), second);
      case "eth_getLogs":
        return getLogs(first as LogFilter);
      default:
        throw new RpcError(METHOD_NOT_FOUND, `the method ${method} does not exist/is not available`);
    }
  };
}
