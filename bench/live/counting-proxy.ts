import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { cleanUpAtExit } from "../process/cleanup.ts";

export type CountingProxy = {
  url: string;
  /** The method of each call since the last time, counting those in a batch one by one. */
  takeCalls(): string[];
};

export async function startCountingProxy(target: string): Promise<CountingProxy> {
  const methods: string[] = [];
  const headers = { "content-type": "application/json" };
  const server = createServer({ keepAliveTimeout: 0 }, async (request, response) => {
    try {
      const body = await text(request);
      for (const { method } of [JSON.parse(body)].flat()) methods.push(method);
      response.end(await (await fetch(target, { method: "POST", headers, body })).text());
    } catch {
      response.destroy();
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  cleanUpAtExit(() => server.close().closeAllConnections());
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    takeCalls: () => methods.splice(0),
  };
}
