import type { Hex } from "viem";
import { WebSocket } from "ws";
import { log } from "../../shared/log.ts";

const SILENCE_MS = 30_000;
const RECONNECT_MS = 5_000;
const SUBSCRIBE = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "eth_subscribe", params: ["newHeads"] });

/** Calls `onHead` whenever the socket announces a block. The hash is a hint: only the origins say what is canonical. */
export function watchHeads(
  chainName: string,
  url: string,
  closed: AbortSignal,
  onHead: (hash: Hex | undefined) => void,
): void {
  let hasWarned = false;

  function connect(): void {
    if (closed.aborted) return;
    const socket = new WebSocket(url, { maxPayload: 1 << 22 });
    const silence = setTimeout(() => socket.terminate(), SILENCE_MS);
    socket.on("open", () => socket.send(SUBSCRIBE));
    socket.on("message", (message) => {
      if (!String(message).includes("eth_subscription") || closed.aborted) return;
      hasWarned = false;
      silence.refresh();
      onHead(/"hash": ?"(0x[\da-f]{64})"/.exec(String(message))?.[1] as Hex | undefined);
    });
    // The error names the host, and "close" follows it.
    socket.on("error", () => {});
    socket.on("close", () => {
      if (!hasWarned) log.warn(`${chainName} ws: silent or closed; polling goes on while it reconnects`);
      hasWarned = true;
      clearTimeout(silence);
      setTimeout(connect, RECONNECT_MS);
    });
  }

  connect();
}
