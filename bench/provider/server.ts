import { createServer, type Server } from "node:http";
import { LATENCY_MS, MAX_BATCH } from "./limits.ts";
import type { Json, Methods } from "./methods.ts";
import { INVALID_PARAMS, INVALID_REQUEST, RpcError } from "./rpc-error.ts";

/** HTTP requests, and the JSON-RPC calls in them by method. Refused calls count too. */
export type Usage = { requests: number; calls: Record<string, number> };

type Call = { id?: number | string; method: string; params?: unknown[] };

function failure(id: Call["id"], error: unknown): Json {
  const code = error instanceof RpcError ? error.code : INVALID_PARAMS;
  const { message } = error as Error;
  return [JSON.stringify({ jsonrpc: "2.0", id: id ?? null, error: { code, message } })];
}

function toBuffer(json: Json): Buffer {
  if (json.every((piece) => typeof piece === "string")) return Buffer.from(json.join(""));
  return Buffer.concat(json.map((piece) => (typeof piece === "string" ? Buffer.from(piece) : piece)));
}

export function createRpcServer(methods: Methods): { server: Server; takeUsage(): Usage } {
  let usage: Usage = { requests: 0, calls: {} };

  function answerCall({ id, method, params }: Call): Json {
    usage.calls[method] = (usage.calls[method] ?? 0) + 1;
    try {
      return [
        `{"jsonrpc":"2.0","id":${JSON.stringify(id ?? null)},"result":`,
        ...methods(method, params ?? []),
        "}",
      ];
    } catch (error) {
      return failure(id, error);
    }
  }

  function answer(body: string): Json {
    try {
      const calls: Call | Call[] = JSON.parse(body);
      if (!Array.isArray(calls)) return answerCall(calls);
      if (calls.length > MAX_BATCH) {
        return ["[", ...failure(calls[0]?.id, new RpcError(INVALID_REQUEST, "batch too large")), "]"];
      }
      return ["[", ...calls.flatMap((call, index) => [index === 0 ? "" : ",", ...answerCall(call)]), "]"];
    } catch {
      return failure(undefined, new RpcError(INVALID_REQUEST, "invalid request"));
    }
  }

  // Idle connections stay open, so that no indexer loses time to a socket closed under it.
  const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    let body = "";
    request.setEncoding("utf8");
    request.on("data", (chunk) => {
      body += chunk;
    });
    request.on("end", () => {
      usage.requests++;
      // The timer starts first, so that rendering is part of the latency rather than added to it.
      setTimeout(() => {
        response.writeHead(200, { "content-type": "application/json", "content-length": reply.length });
        response.end(reply);
      }, LATENCY_MS);
      const reply = toBuffer(answer(body));
    });
  });

  return {
    server,
    takeUsage() {
      const taken = usage;
      usage = { requests: 0, calls: {} };
      return taken;
    },
  };
}
