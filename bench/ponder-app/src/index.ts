import { ponder } from "ponder:registry";

// Ponder does not start without an indexing function.
ponder.on("Token:Transfer", () => {});
