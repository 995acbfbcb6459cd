import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { type Hex, numberToHex } from "viem";
import { WebSocketServer } from "ws";
import { cleanUp } from "./cleanup.ts";
import type { MockChain, RawBlock, RawLog } from "./mock-chain.ts";

type Filter = { address?: Hex[]; topics?: Hex[][]; fromBlock?: Hex; toBlock?: Hex; blockHash?: Hex };

/** `from`, `to` and `filter` are set for `eth_getLogs` over a range. */
export type Call = { method: string; params: unknown[]; filter: Filter; from: number; to: number };

export type Behaviour = {
  /** Whether logs carry `blockTimestamp`. */
  timestamps?: boolean;
  /** How far this origin trails the chain, and how far `finalized` trails its head. */
  lag?: number;
  finalizedDepth?: number;
  /** Sees each call with the true result, and returns another or throws the error's message. */
  answer?(call: Call, result: unknown): unknown;
  /** May take over a whole HTTP request. */
  respond?(calls: Call[]): Response | "drop" | undefined;
};

export const isRange = (call: Call) => call.method === "eth_getLogs" && call.filter.blockHash === undefined;

function toCall({ method, params }: Call): Call {
  const filter = (method === "eth_getLogs" ? params[0] : {}) as Filter;
  return { method, params, filter, from: Number(filter.fromBlock), to: Number(filter.toBlock) };
}

/** A JSON-RPC origin for the chain, on loopback. Its behaviour can be changed while it runs. */
export async function serveChain(chain: MockChain, behaviour: Behaviour = {}) {
  const calls: Call[] = [];
  const head = () => chain.head - (behaviour.lag ?? 0);
  const headerOf = (raw?: RawBlock) =>
    raw ? { ...raw.block, transactions: raw.block.transactions.map(({ hash }) => hash) } : null;

  function logsFor({ filter, from, to }: Call) {
    // Like Monad, it clamps a range to its head and takes an unknown hash for an empty block.
    const all = filter.blockHash
      ? (chain.byHash.get(filter.blockHash)?.logs ?? [])
      : chain.logs(from, Math.min(to, head()));
    const [addresses, topics] = [filter.address, filter.topics?.[0]].map(
      (list) => list && new Set<unknown>(list),
    );
    const stamp = (log: RawLog) =>
      behaviour.timestamps === false ? undefined : chain.byHash.get(log.blockHash)?.block.timestamp;
    return all
      .filter((log) => addresses?.has(log.address) !== false && topics?.has(log.topics[0]) !== false)
      .map((log) => ({ ...log, blockTimestamp: stamp(log) }));
  }

  function resultOf(call: Call): unknown {
    const [first] = call.params;
    switch (call.method) {
      case "eth_chainId":
        return numberToHex(chain.id);
      case "eth_blockNumber":
        return numberToHex(head());
      case "eth_getLogs":
        return logsFor(call);
      case "eth_getBlockByNumber": {
        const tags: Record<string, number> = {
          latest: head(),
          finalized: head() - (behaviour.finalizedDepth ?? 0),
        };
        const number = tags[first as string] ?? Number(first);
        return headerOf(number <= head() ? chain.at(number) : undefined);
      }
      case "eth_getTransactionReceipt": {
        const logs = chain.logs().filter(({ transactionHash }) => transactionHash === first);
        return logs[0] ? { blockHash: logs[0].blockHash, logs } : null;
      }
      default:
        throw new Error(`the method ${call.method} does not exist`);
    }
  }

  function reply(call: Call, id: unknown) {
    try {
      const result = resultOf(call);
      const changed = behaviour.answer?.(call, result);
      return { jsonrpc: "2.0", id, result: changed === undefined ? result : changed };
    } catch (error) {
      return { jsonrpc: "2.0", id, error: { code: -32000, message: (error as Error).message } };
    }
  }

  const server = createServer(async (request, response) => {
    const body = await json(request).catch(() => []);
    const requests = [body].flat() as (Call & { id: unknown })[];
    const batch = requests.map(toCall);
    calls.push(...batch);
    const custom = behaviour.respond?.(batch);
    if (custom === "drop") return request.socket.destroy();
    if (custom)
      return response.writeHead(custom.status, Object.fromEntries(custom.headers)).end(await custom.text());
    const replies = batch.map((call, index) => reply(call, requests[index]?.id));
    response.end(JSON.stringify(Array.isArray(body) ? replies : replies[0]));
  });
  const sockets = new WebSocketServer({ server });
  await once(server.listen(0, "127.0.0.1"), "listening");
  cleanUp(() => {
    for (const socket of sockets.clients) socket.terminate();
    server.close().closeAllConnections();
  });

  const { port } = server.address() as AddressInfo;
  return {
    url: `http://127.0.0.1:${port}`,
    ws: `ws://127.0.0.1:${port}`,
    behaviour,
    calls,
    sockets: sockets.clients,
    announceHead() {
      const params = { subscription: "0x1", result: headerOf(chain.at(head())) };
      for (const socket of sockets.clients)
        socket.send(JSON.stringify({ method: "eth_subscription", params }));
    },
  };
}
