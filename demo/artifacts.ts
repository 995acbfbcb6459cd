import { type Artifact, compile } from "./compile.ts";

export const artifacts: Record<"Token" | "Factory" | "Pool", Artifact> = {
  ...compile<"Token">(new URL("contracts/Token.sol", import.meta.url)),
  ...compile<"Factory" | "Pool">(new URL("contracts/Pools.sol", import.meta.url)),
};
