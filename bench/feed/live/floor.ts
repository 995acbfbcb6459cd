import { once } from "node:events";
import type { RpcLog } from "viem";
import { WebSocket } from "ws";
import { cleanUpAtExit } from "../../process/cleanup.ts";
import { fetchJson } from "../requests.ts";
import { idOf, type LiveChain } from "./anvil.ts";
import type { Arrival, Observer } from "./observer.ts";

const call = (method: string, parameter: unknown): string =>
  JSON.stringify({ jsonrpc: "2.0", id: 1, method, params: [parameter] });

/** The least that an indexer must do: hear a block announced, and ask for its logs. */
export async function observeFloor({ wsUrl, token }: LiveChain, rpcUrl: string): Promise<Observer> {
  const socket = new WebSocket(wsUrl);
  cleanUpAtExit(() => socket.terminate());
  await once(socket, "open");
  socket.send(call("eth_subscribe", "newHeads"));
  await once(socket, "message");

  const arrivals: Arrival[] = [];
  async function readLogs(announcement: string): Promise<void> {
    const { result } = await fetchJson<{ result: RpcLog[] }>(rpcUrl, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: call("eth_getLogs", { blockHash: JSON.parse(announcement).params.result.hash, address: token }),
    });
    for (const log of result) arrivals.push({ id: idOf(log), at: performance.now() });
  }
  // A call that fails shows as a missing event.
  socket.on("message", (message) => readLogs(String(message)).catch(console.error));
  return () => arrivals;
}
