import { once } from "node:events";
import { get, type IncomingMessage } from "node:http";
import { cleanUpAtExit } from "../../process/cleanup.ts";
import { asEvent } from "../history.ts";
import type { Arrival, Observer } from "./observer.ts";

const DATA_PREFIX = "data: ";

/** Subscribes to the feed's stream at the head, on a connection of its own. */
export async function observeStream(url: string): Promise<Observer> {
  const request = get(`${url}/v1/feed/stream?cursor=now`, { agent: false });
  cleanUpAtExit(() => request.destroy());
  const [response] = (await once(request, "response")) as [IncomingMessage];
  if (response.statusCode !== 200) throw new Error(`The stream answered HTTP ${response.statusCode}.`);
  // A connection that breaks shows as missing events.
  request.on("error", () => {});

  // Parsing is put off, or each subscriber's would delay the others in this process.
  const chunks: { bytes: Buffer; at: number }[] = [];
  response.on("data", (bytes: Buffer) => chunks.push({ bytes, at: performance.now() }));

  const arrivals: Arrival[] = [];
  let unfinished = "";
  return () => {
    for (const { bytes, at } of chunks.splice(0)) {
      const lines = (unfinished + bytes).split("\n");
      unfinished = lines.pop() as string;
      for (const line of lines.filter((line) => line.startsWith(DATA_PREFIX))) {
        arrivals.push({ id: asEvent(JSON.parse(line.slice(DATA_PREFIX.length))).id, at });
      }
    }
    return arrivals;
  };
}
