import { readFileSync } from "node:fs";
import { basename } from "node:path";
import solc from "solc";
import type { Abi, Hex } from "viem";

/** The part of a Foundry artifact that deploying and indexing need. */
export type Artifact = { abi: Abi; bytecode: { object: Hex } };

type Output = {
  errors?: { severity: string; formattedMessage: string }[];
  contracts: Record<string, Record<string, { abi: Abi; evm: { bytecode: { object: string } } }>>;
};

/** The contracts of one Solidity file, by name. */
export function compile<Name extends string>(file: URL): Record<Name, Artifact> {
  const input = {
    language: "Solidity",
    sources: { [basename(file.pathname)]: { content: readFileSync(file, "utf8") } },
    settings: { evmVersion: "cancun", outputSelection: { "*": { "*": ["abi", "evm.bytecode.object"] } } },
  };
  const { errors = [], contracts }: Output = JSON.parse(solc.compile(JSON.stringify(input)));
  const failures = errors.filter(({ severity }) => severity === "error");
  if (failures.length > 0) throw new Error(failures.map((error) => error.formattedMessage).join("\n"));
  return Object.fromEntries(
    Object.values(contracts)
      .flatMap((ofFile) => Object.entries(ofFile))
      .map(([name, { abi, evm }]) => [name, { abi, bytecode: { object: `0x${evm.bytecode.object}` } }]),
  ) as Record<Name, Artifact>;
}
