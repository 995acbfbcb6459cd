#!/usr/bin/env node
import { register } from "tsx/esm/api";

// The user's own tsconfig.json must not change how Tidemark is compiled.
register({ tsconfig: false });
const { main } = await import("../src/cli/main.ts");
await main();
