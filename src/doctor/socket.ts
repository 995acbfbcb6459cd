import { on, once } from "node:events";
import { WebSocket } from "ws";
import type { Chain } from "../declaration/chain.ts";
import { quote } from "../shared/redact.ts";
import { about, type Finding } from "./finding.ts";

type Reply = { id?: unknown; result?: unknown; error?: { message?: unknown } };

const WAIT_MS = 6_000;
const CALLS = [
  ["eth_chainId", []],
  ["eth_subscribe", ["newHeads"]],
];

async function exchange(url: string): Promise<Reply[]> {
  const signal = AbortSignal.timeout(WAIT_MS);
  const socket = new WebSocket(url, { maxPayload: 1 << 22 }).on("error", () => {});
  try {
    await once(socket, "open", { signal });
    for (const [id, [method, params]] of CALLS.entries())
      socket.send(JSON.stringify({ jsonrpc: "2.0", id, method, params }));
    const replies: Reply[] = [];
    for await (const [data] of on(socket, "message", { signal })) {
      const reply: Reply = JSON.parse(String(data));
      if (reply.id === 0 || reply.id === 1) replies[reply.id] = reply;
      if (replies[0] && replies[1]) break;
    }
    return replies;
  } finally {
    socket.terminate();
  }
}

/** Never a failure, since polling goes on without the socket. */
export async function checkSocket({ name, id, ws }: Chain): Promise<Finding[]> {
  if (!ws) return [];
  const { ok, warn } = about(`${name} ws`);
  const fix = `Correct or remove chains.${name}.ws; polling works without it.`;
  try {
    const [chainId, subscription] = await exchange(ws);
    const served = Number(chainId?.result ?? id);
    if (served !== id) return [warn(`It serves chain ${served}, not ${id}. ${fix}`)];
    if (subscription?.result) return [ok("It takes a subscription to new blocks.")];
    return [warn(`It refuses a subscription (${quote(String(subscription?.error?.message))}). ${fix}`)];
  } catch (error) {
    // Only the code: the message of a network error names the host.
    const { code = "no usable reply" } = error as { code?: string };
    return [warn(`It does not answer (${code === "ABORT_ERR" ? "timed out" : code}). ${fix}`)];
  }
}
