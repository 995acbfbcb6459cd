import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";
import { cleanUp } from "../../support/cleanup.ts";

/** `lost`: the server never gets the COMMIT. `unconfirmed`: it commits, and the client never hears of it. */
export type Cut = "lost" | "unconfirmed";

const WRITES_TRANSFERS = /(COPY|INSERT INTO) \S*erc20_transfer/i;
/** Ponder names the connections that write rows after the schema. */
const INDEXING_POOL = /application_name.\w+_user\b/;

const isStatement = (message: string, text: string) =>
  message.startsWith("Q") && message.toLowerCase().endsWith(`${text}\0`);
const isCommit = (message: string) => isStatement(message, "commit");

/** Stands in front of a loopback Postgres, to break a connection at the BEGIN or the COMMIT of a batch of rows. */
export async function startCommitProxy(databaseUrl: string) {
  const url = new URL(databaseUrl);
  const port = Number(url.port);
  let next: { cut: Cut; beforeCut(): unknown; done(): void } | undefined;
  let beginsToCut = 0;

  const proxy = createServer({ noDelay: true }, (client) => {
    const server = connect({ port, host: "127.0.0.1", noDelay: true });
    for (const socket of [client, server]) socket.on("error", () => {});
    client.on("close", () => server.destroy());
    server.on("close", () => client.end()).pipe(client);

    let [hasRows, isIndexer] = [false, false];
    client.on("data", async (data) => {
      const message = data.toString("latin1");
      isIndexer ||= INDEXING_POOL.test(message);
      if (beginsToCut > 0 && isIndexer && isStatement(message, "begin")) {
        beginsToCut--;
        return client.destroy();
      }
      hasRows ||= WRITES_TRANSFERS.test(message);
      const order = hasRows && isCommit(message) && next;
      if (isCommit(message)) hasRows = false;
      if (!order) return server.write(data);
      next = undefined;
      if (order.cut === "unconfirmed") {
        server.unpipe(client).write(data);
        await once(server.resume(), "data");
      }
      await order.beforeCut();
      client.destroy();
      order.done();
    });
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  cleanUp(() => void proxy.close());

  url.port = String((proxy.address() as AddressInfo).port);
  return {
    url: url.href,
    /** As when connections died unnoticed while they were idle. */
    cutBegins(count: number) {
      beginsToCut = count;
    },
    beginsToCut: () => beginsToCut,
    /** Resolves once the cut has happened. */
    cutNextCommit: (cut: Cut, beforeCut: () => unknown = () => {}) =>
      new Promise<void>((done) => (next = { cut, beforeCut, done })),
  };
}
