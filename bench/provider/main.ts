// The provider's process. It sends its port once it listens, then answers each message with the usage so far.
import type { AddressInfo } from "node:net";
import { createMethods } from "./methods.ts";
import { createRpcServer } from "./server.ts";

const { server, takeUsage } = createRpcServer(createMethods(JSON.parse(process.argv[2] as string)));

// The default backlog would drop connections from an indexer that opens thousands at once.
server.listen({ host: "127.0.0.1", port: 0, backlog: 65_535 }, () => {
  process.send?.((server.address() as AddressInfo).port);
});
process.on("message", () => process.send?.(takeUsage()));
process.on("disconnect", () => process.exit());
