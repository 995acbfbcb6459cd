import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import type { Hono } from "hono";
import { UserError } from "../shared/errors.ts";
import { LIMITS } from "./limits.ts";

export type Listener = { url: string; close(): Promise<void> };

const DRAIN_MS = 3_000;
/** Longer than proxies keep a connection, or they would now and then reuse one that is being closed. */
const KEEP_ALIVE_MS = 75_000;

export async function listen(app: Pick<Hono, "fetch">, host: string, port: number): Promise<Listener> {
  const server = createServer(
    { maxHeaderSize: LIMITS.headerBytes, keepAliveTimeout: KEEP_ALIVE_MS },
    getRequestListener(app.fetch),
  );
  let isClosing = false;
  server.prependListener("request", (_, response) => isClosing && response.setHeader("connection", "close"));
  // Given no host, Node listens on `::`, or on 0.0.0.0 where there is no IPv6.
  server.listen(port, host === "::" ? undefined : host.replace(/^\[|\]$/g, ""));
  await once(server, "listening").catch(({ code }: NodeJS.ErrnoException) => {
    const fix = code === "EADDRINUSE" ? "The port is in use: set PORT to another." : "Check HOST and PORT.";
    throw new UserError(`Cannot listen on ${host} port ${port} (${code}). ${fix}`);
  });

  const { address, port: boundPort } = server.address() as AddressInfo;
  const shown = ["::", "0.0.0.0"].includes(address)
    ? "localhost"
    : address.includes(":")
      ? `[${address}]`
      : address;
  return {
    url: `http://${shown}:${boundPort}`,
    async close() {
      isClosing = true;
      const deadline = setTimeout(() => server.closeAllConnections(), DRAIN_MS);
      // A connection that is busy now would stay open for its next request.
      const sweep = setInterval(() => server.closeIdleConnections(), 20);
      await once(server.close(), "close");
      clearInterval(sweep);
      clearTimeout(deadline);
    },
  };
}
