import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { join } from "node:path";
import { diagnose } from "../../src/doctor/diagnose.ts";
import { cleanUp } from "../support/cleanup.ts";
import { everyBlock, tokenProject } from "../support/erc20.ts";
import { MockChain } from "../support/mock-chain.ts";

export const DEPLOYED = 100;
export const chain = new MockChain().mineMany(3_000, (number) =>
  number >= DEPLOYED ? everyBlock(5)(number) : [],
);

/** One line for each finding: `level subject: message`. */
export async function examine(settings: object, source: object = {}, variables = {}, totalMs?: number) {
  const findings = await diagnose(join(tokenProject(settings, source), "indexer.yaml"), variables, totalMs);
  return findings.map(({ level, subject, message }) => `${level} ${subject}: ${message}`).join("\n");
}

/** The address of a server that takes connections and says nothing. */
export async function silentServer() {
  const sockets: Socket[] = [];
  const server = createServer((socket) => sockets.push(socket.on("error", () => {})));
  await once(server.listen(0, "127.0.0.1"), "listening");
  cleanUp(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}
