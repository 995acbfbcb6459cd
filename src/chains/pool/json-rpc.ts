import { unescape as percentDecode } from "node:querystring";
import { RpcError } from "./rpc-error.ts";

export type Call = [method: string, params: unknown[]];

export type Transport = {
  call(...call: Call): Promise<unknown>;
  /** A result or an RpcError for each call, in order. */
  batch(calls: Call[]): Promise<unknown[]>;
};

type Reply = { id?: unknown; result?: unknown; error?: { code?: unknown; message?: unknown } | string };

const TIMEOUT_MS = 10_000;
const BULK_TIMEOUT_MS = 30_000;
const MAX_RETRY_AFTER_MS = 3_600_000;

const THROTTLING =
  /rate.?limit|too many requests|request (count|rate|limit)|quota|compute units|throughput|per (second|minute)|\/(second|minute)/i;

function errorOf({ error }: Reply): RpcError {
  const { code, message = JSON.stringify(error) } = typeof error === "object" ? error : { message: error };
  const text = String(message);
  // A quota of blocks or results is met by asking for less, and not by waiting.
  const isThrottled = code === 429 || (THROTTLING.test(text) && !/\b(range|blocks|results)\b/i.test(text));
  return new RpcError(isThrottled ? "throttled" : "refused", text);
}

function retryAfterMs(header: string | null): number | undefined {
  if (!header) return undefined;
  const wait = Number.isNaN(Number(header)) ? Date.parse(header) - Date.now() : Number(header) * 1000;
  return wait > 0 ? Math.min(wait, MAX_RETRY_AFTER_MS) : undefined;
}

function resultOf(reply: Reply | undefined): unknown {
  if (reply?.error) return errorOf(reply);
  return reply?.result === undefined ? new RpcError("refused", "the reply has no result") : reply.result;
}

/** `fetch` refuses a URL with a user and password in it. */
function withoutCredentials(rpc: string): { url: URL; headers: Record<string, string> } {
  const url = new URL(rpc);
  const headers: Record<string, string> = { "content-type": "application/json" };
  if (url.username || url.password) {
    const credentials = percentDecode(`${url.username}:${url.password}`);
    headers.authorization = `Basic ${Buffer.from(credentials).toString("base64")}`;
    url.username = url.password = "";
  }
  return { url, headers };
}

export function createTransport(rpc: string): Transport {
  const { url, headers } = withoutCredentials(rpc);
  const request = ([method, params]: Call, id: number): object => ({ jsonrpc: "2.0", id, method, params });

  async function send(payload: unknown, timeoutMs: number): Promise<[Response, string]> {
    try {
      const signal = AbortSignal.timeout(timeoutMs);
      const response = await fetch(url, { method: "POST", headers, body: JSON.stringify(payload), signal });
      return [response, await response.text()];
    } catch (error) {
      // Only the code: the message of a network error names the host.
      const { name, cause } = error as Error & { cause?: { code?: string } };
      throw new RpcError("broken", `no answer (${cause?.code ?? name})`);
    }
  }

  async function post(payload: unknown, timeoutMs: number): Promise<Reply | Reply[]> {
    const [{ status, ok, headers }, text] = await send(payload, timeoutMs);
    const wait = retryAfterMs(headers.get("retry-after"));
    if (status === 429 || (wait && !ok)) throw new RpcError("throttled", `HTTP ${status}`, wait);
    let reply: Reply | Reply[] | null = null;
    try {
      reply = JSON.parse(text);
    } catch {
      if (ok) throw new RpcError("broken", "the reply is not JSON");
    }
    if (reply && !Array.isArray(reply) && reply.error) {
      const { failure, message } = errorOf(reply);
      throw new RpcError(failure, message, wait);
    }
    if (ok && reply) return reply;
    throw new RpcError(status === 400 || status === 413 ? "refused" : "broken", `HTTP ${status}`);
  }

  async function call(...call: Call): Promise<unknown> {
    const timeoutMs = call[0] === "eth_getLogs" ? BULK_TIMEOUT_MS : TIMEOUT_MS;
    const result = resultOf((await post(request(call, 0), timeoutMs)) as Reply);
    if (result instanceof RpcError) throw result;
    return result;
  }

  return {
    call,
    async batch(calls) {
      // Some origins take no batches at all.
      if (calls.length === 1) return [await call(...(calls[0] as Call))];
      const replies = await post(calls.map(request), BULK_TIMEOUT_MS);
      if (!Array.isArray(replies)) throw new RpcError("refused", "the reply to a batch is not a list");
      const byId = new Map(replies.map((reply) => [reply?.id, reply]));
      return calls.map((_, id) => resultOf(byId.get(id) ?? byId.get(null)));
    },
  };
}
