import { once } from "node:events";
import { createServer, request as forward } from "node:http";
import type { AddressInfo } from "node:net";
import { cleanUpAtExit } from "../../process/cleanup.ts";

/** Returns a URL that leads to `target` and holds each HTTP request for `delayMs` first. */
export async function startDelayProxy(target: string, delayMs: number): Promise<string> {
  const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    setTimeout(() => {
      const upstream = forward(target, { method: request.method, headers: request.headers }, (answer) => {
        answer.pipe(response.writeHead(answer.statusCode as number, answer.headers));
      });
      request.pipe(upstream.on("error", () => response.destroy()));
    }, delayMs);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  cleanUpAtExit(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
