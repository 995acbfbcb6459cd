#!/usr/bin/env node
import { register } from "tsx/esm/api";
import { loadInternals } from "../src/engine/ponder/load.js";

// Ponder queues statements on one connection, which pg warns of. Users can do nothing about it.
process.noDeprecation = true;

// Once the loader is registered, each import takes a round trip to its thread, which doubles the time for these.
if (process.argv[2] === "start")
  await Promise.all([loadInternals(), import("zod"), import("graphql"), import("yaml")]);

// The user's own tsconfig.json must not change how Tidemark is compiled.
register({ tsconfig: false });
const { main } = await import("../src/cli/main.ts");
await main();
