import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import type { Hono } from "hono";
import { UserError } from "../shared/errors.ts";

export type Listener = { url: string; close(): Promise<void> };

const DRAIN_MS = 3_000;

export async function listen(app: Hono, host: string, port: number): Promise<Listener> {
  const server = createServer(getRequestListener(app.fetch));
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
      const deadline = setTimeout(() => server.closeAllConnections(), DRAIN_MS);
      await once(server.close(), "close");
      clearTimeout(deadline);
    },
  };
}
