import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { type Hex, numberToHex } from "viem";
import { WebSocketServer } from "ws";
import { connect } from "../../../demo/chain.ts";
import { cleanUp } from "../../support/cleanup.ts";

export type Call = { id: unknown; method: string; params: unknown[] };

/** An HTTP status, a closed connection, or no answer ever. */
export type Mishap = number | "drop" | "hang";

export type Faults = {
  /** How many of the newest blocks this origin does not have. */
  lag?: number;
  /** May delay or spoil a whole HTTP request. */
  respond?(calls: Call[]): Mishap | undefined | Promise<Mishap | undefined>;
  /** Sees each call with the true result, and returns another or throws the error's message. */
  answer?(call: Call, result: unknown): unknown;
};

type Filter = { fromBlock?: Hex; toBlock?: Hex; topics?: Hex[][] };

/** Undefined unless the call is `eth_getLogs` over a range. */
export function rangeOf({ method, params }: Call) {
  const { fromBlock, toBlock, topics } = (method === "eth_getLogs" ? params[0] : {}) as Filter;
  return fromBlock && { from: Number(fromBlock), to: Number(toBlock), topics: topics?.[0] ?? [] };
}

/** An origin on loopback in front of an anvil. Its faults and its anvil can be changed while it runs. */
export async function startRpcProxy(anvilUrl: string) {
  const state = { upstream: await connect(anvilUrl), faults: {} as Faults, calls: [] as Call[] };

  async function resultOf({ method, params }: Call, lag = 0): Promise<unknown> {
    const { request, head: trueHead } = state.upstream;
    if (lag === 0) return request(method, ...params);
    const head = (await trueHead()) - lag;
    if (method === "eth_blockNumber") return numberToHex(head);
    if (method === "eth_getBlockByNumber" && params[0] === "latest")
      return request(method, numberToHex(head), false);
    if (method === "eth_getBlockByNumber" && Number(params[0]) > head) return null;
    const result = await request(method, ...params);
    if (method !== "eth_getLogs") return result;
    return (result as { blockNumber: Hex }[]).filter(({ blockNumber }) => Number(blockNumber) <= head);
  }

  async function reply(call: Call) {
    const { lag, answer } = state.faults;
    try {
      const result = await resultOf(call, lag);
      return { jsonrpc: "2.0", id: call.id, result: answer?.(call, result) ?? result };
    } catch (error) {
      const { details, message } = error as Error & { details?: string };
      return { jsonrpc: "2.0", id: call.id, error: { code: -32000, message: details ?? message } };
    }
  }

  const server = createServer(async (request, response) => {
    const body = await json(request).catch(() => []);
    const calls = [body].flat() as Call[];
    state.calls.push(...calls);
    const mishap = await state.faults.respond?.(calls);
    if (mishap === "hang") return;
    if (mishap === "drop") return request.socket.destroy();
    if (mishap) return response.writeHead(mishap).end();
    const replies = await Promise.all(calls.map(reply));
    response.end(JSON.stringify(Array.isArray(body) ? replies : replies[0]));
  });
  // It accepts a subscription, and then never announces a block.
  const sockets = new WebSocketServer({ server }).on("connection", (socket) =>
    socket.on("message", () => socket.send(JSON.stringify({ jsonrpc: "2.0", id: 1, result: "0x1" }))),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  cleanUp(() => {
    for (const socket of sockets.clients) socket.terminate();
    server.close().closeAllConnections();
  });

  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return Object.assign(state, { url: `http://${host}`, silentWs: `ws://${host}`, sockets: sockets.clients });
}

export type RpcProxy = Awaited<ReturnType<typeof startRpcProxy>>;
