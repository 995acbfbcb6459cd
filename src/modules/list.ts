import { abi } from "./abi/index.ts";
import { erc20 } from "./erc20/index.ts";
import type { Module } from "./module.ts";

/** The only place where the core names a module. */
export const modules: Module[] = [abi, erc20];
