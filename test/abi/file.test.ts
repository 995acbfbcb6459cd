import { join } from "node:path";
import { expect, test } from "vitest";
import { erc20Abi } from "../../abis/erc20.ts";
import { readAbiFile } from "../../src/abi/file.ts";
import { signatureOf } from "../../src/abi/signature.ts";
import { createFolder } from "../support/folder.ts";

const read = (content: string | Uint8Array | object) =>
  readAbiFile(join(createFolder({ "abi.json": content }), "abi.json")).map(
    (event) =>
      `${signatureOf(event)} ${event.inputs.map(({ name, indexed }) => (indexed ? `#${name}` : name))}`,
  );

const abi = [{ type: "function", name: "name", inputs: [] }, ...erc20Abi];
const TRANSFER = "Transfer(address indexed from, address indexed to, uint256 value)";
const APPROVAL = "Approval(address indexed owner, address indexed spender, uint256 value)";

test.each<[string, string | object]>([
  ["plain JSON", abi],
  ["JSON with a BOM and CRLF", `\uFEFF${JSON.stringify(abi, null, 2).replaceAll("\n", "\r\n")}`],
  ["JSON that says uint", JSON.stringify(abi).replaceAll("uint256", "uint")],
  ["a Foundry artifact", { abi, bytecode: { object: "0x" }, methodIdentifiers: {} }],
  ["a Hardhat artifact", { _format: "hh-sol-artifact-1", contractName: "Token", abi, bytecode: "0x" }],
  ["a JSON list of signatures", [`event ${TRANSFER}`, "function name() view returns (string)", APPROVAL]],
  ["lines of signatures", `# events\r\n${TRANSFER}\r\n\r\nevent ${APPROVAL}; // spending\r\n`],
  [
    "Solidity over several lines",
    `/** Moves. */\nevent ${TRANSFER.replaceAll(/[(,]/g, "$&\n\t").replace(")", "\n)")};\nevent ${APPROVAL};`,
  ],
])("%s gives the same events", (_, content) => {
  expect(read(content)).toEqual([
    "Transfer(address,address,uint256) #from,#to,value",
    "Approval(address,address,uint256) #owner,#spender,value",
  ]);
});

test("a signature may use a struct", () => {
  expect(read("struct Order {\n uint size;\n address maker;\n}\nevent Placed(Order order)")).toEqual([
    "Placed((uint256,address)) order",
  ]);
});

test.each<[string | Uint8Array | object, RegExp]>([
  ['[{"type": "event",]', /not valid JSON/],
  ["", /no events/],
  [[{ type: "function", name: "f" }], /no events/],
  [{ status: "1" }, /expected a JSON list, or an artifact/],
  [[{ type: "event", name: "E" }], /item 1 is not a valid event \(inputs/],
  [[{ type: "event", name: "E", inputs: [{ type: "uint7" }] }], /event E: "uint7" is not an ABI type/],
  [
    [{ type: "event", name: "E", inputs: Array(4).fill({ type: "bool", indexed: true }) }],
    /too many indexed/,
  ],
  ["Transfer(adress from)", /"Transfer\(adress from\)" is not an event signature/],
  [Buffer.from("\uFEFF[]", "utf16le"), /not UTF-8/],
])("%j is refused with its cause", (content, cause) => {
  expect(() => read(content)).toThrow(cause);
  expect(() => read(content)).toThrow(/abi\.json/);
});
