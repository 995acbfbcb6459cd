import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import fc from "fast-check";
import { getAddress } from "viem";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { declarationJsonSchema } from "../../src/declaration/json-schema.ts";
import { modules } from "../../src/modules/list.ts";
import { loadProject } from "../../src/modules/project.ts";
import { createFolder } from "../support/folder.ts";

const USDC = "0xA0b86991c6218b36c1d19D4a2e9Eb0cE3606eB48";
const RPC = "https://rpc.example/v2/s3cr3t-key";

const CLEAN = `chains:
  main:
    id: 1
    rpc: \${RPC}
sources:
  usdc:
    module: erc20
    chain: main
    address: "${USDC}"
    startBlock: 1200000
`;

const load = (text: string) =>
  loadProject(join(createFolder({ "indexer.yaml": text }), "indexer.yaml"), { RPC, EMPTY: "" });
const meaningOf = (text: string) =>
  load(text).sources.map(({ tables: _, subscriptions: __, describe: ___, ...source }) => source);

function refusalOf(text: string) {
  try {
    load(text);
  } catch (error) {
    return (error as Error).message.replaceAll(/^\S*indexer\.yaml/gm, "indexer.yaml");
  }
  throw new Error("The declaration was accepted.");
}

test("ten lines give a source with safe defaults", () => {
  expect(meaningOf(CLEAN)).toEqual([
    {
      name: "usdc",
      module: "erc20",
      startBlock: 1_200_000,
      autoStart: false,
      partial: false,
      endBlock: Infinity,
      contracts: { addresses: [USDC.toLowerCase()] },
      settings: { address: [USDC.toLowerCase()] },
      chain: {
        name: "main",
        id: 1,
        rpc: [RPC],
        finality: "finalized",
        reorgWindow: 64,
        pollIntervalMs: 1000,
        staleAfterSeconds: 30,
      },
    },
  ]);
  expect(load(CLEAN).http.cors).toEqual([]);
});

test.each([
  ["a bare address", CLEAN.replaceAll('"', "")],
  ["a lower-case address", CLEAN.replace(USDC, USDC.toLowerCase())],
  ["an upper-case address", CLEAN.replace(USDC, USDC.toUpperCase())],
  ["a list that repeats the address", CLEAN.replace(`"${USDC}"`, `[${USDC}, ${USDC.toLowerCase()}]`)],
  ["underscores in a number", CLEAN.replace("1200000", "1_200_000")],
  ["a quoted number", CLEAN.replace("1200000", '"1200000"')],
  ["a hex chain id", CLEAN.replace("id: 1", "id: 0x1")],
  ["an upper-case module", CLEAN.replace("erc20", "ERC20")],
  ["no-break spaces", CLEAN.replaceAll(": ", ":\u00A0")],
  ["CRLF and a BOM", `\uFEFF${CLEAN.replaceAll("\n", "\r\n")}`],
  ["an unset variable in a comment", `# \${NOPE}\n${CLEAN}`],
  ["an unquoted variable inside braces", CLEAN.replace(/main:\n.*\n.*/, "main: { id: 1, rpc: [${RPC}] }")],
])("%s means the same", (_, text) => {
  expect(meaningOf(text)).toEqual(meaningOf(CLEAN));
});

test("any address keeps its digits, bare and in each letter case", () => {
  const digits = fc.stringMatching(/^0{0,30}[\da-f]{40}$/).map((text) => text.slice(0, 40));
  fc.assert(
    fc.property(digits, fc.nat(2), (hex, form) => {
      const written = [`0x${hex}`, `0x${hex.toUpperCase()}`, getAddress(`0x${hex}`)][form];
      expect(meaningOf(CLEAN.replace(`"${USDC}"`, written))[0].settings.address).toEqual([`0x${hex}`]);
    }),
    { numRuns: 40 },
  );
});

test.each([
  ["latest", "latest"],
  ["Finalized", "finalized"],
  ["confirmations", 10],
  ["12", 12],
])("finality: %s", (written, meant) => {
  expect(load(CLEAN.replace("id: 1", `id: 1\n    finality: ${written}`)).chains[0].finality).toBe(meant);
});

describe("a refusal names the file, line, key and fix", () => {
  const second = (source: string) => `${CLEAN}  more: { chain: main, ${source} }\n`;
  test.each([
    [
      CLEAN.replace("startBlock", "start_block"),
      'indexer.yaml:10: sources.usdc.start_block: unknown key. Did you mean "startBlock"?',
    ],
    [
      CLEAN.replace("id: 1", "id: 1\n    colour: red"),
      "indexer.yaml:4: chains.main.colour: unknown key. Use one of: id, rpc, ws",
    ],
    [
      CLEAN.replace("${RPC}", "${NOPE}"),
      "indexer.yaml:4: chains.main.rpc: ${NOPE} is not set. Set it in the environment or in .env.local.",
    ],
    [CLEAN.replace("${RPC}", "${EMPTY}"), "${EMPTY} is not set"],
    [CLEAN.replace("${RPC}", "${RPC:-x}"), "indexer.yaml:4: chains.main.rpc: a variable is written ${NAME}"],
    [
      CLEAN.replace("A0b8", "a0b8"),
      "indexer.yaml:9: sources.usdc.address: 0xa0b86991c6218b36c1d19D4a2e9Eb0cE3606eB48 has a bad checksum. Copy it again",
    ],
    [
      CLEAN.replace(`"${USDC}"`, `\n      - ${USDC}\n      - 0x12`),
      "indexer.yaml:11: sources.usdc.address: this is not an address. Write 0x and 40",
    ],
    [CLEAN.replace(/ +address.*\n/, ""), "indexer.yaml:6: sources.usdc.address: this key is required."],
    [CLEAN.replace(/ +id.*\n/, ""), "indexer.yaml:2: chains.main.id: this key is required."],
    [
      CLEAN.replace("1200000", "1,200"),
      'indexer.yaml:10: sources.usdc.startBlock: "1,200" is not a whole number.',
    ],
    [
      CLEAN.replace("1200000", "latest"),
      'sources.usdc.startBlock: "latest" is not a whole number. Write it like 1200000, or write auto.',
    ],
    [`${CLEAN}    partial: yes\n`, 'indexer.yaml:11: sources.usdc.partial: "yes" is neither true nor false.'],
    [
      second(
        `abi: "E(uint8)", startBlock: auto, factory: { address: ${USDC}, event: "Made(address)", startBlock: 5 }`,
      ),
      "sources.more.factory.startBlock: the source's startBlock is auto, which finds this block too. Remove it.",
    ],
    [
      `${CLEAN}    endBlock: 5\n`,
      "indexer.yaml:11: sources.usdc.endBlock: it is before startBlock (1200000).",
    ],
    [
      CLEAN.replace("chain: main", "chain: mainn"),
      'indexer.yaml:8: sources.usdc.chain: no chain is named "mainn". Did you mean "main"?',
    ],
    [CLEAN.replace("erc20", "erc721"), "indexer.yaml:7: sources.usdc.module: unknown module."],
    [
      CLEAN.replace("id: 1", "id: 1\n    finality: safe"),
      'indexer.yaml:4: chains.main.finality: "safe" is not a finality. Use finalized, latest',
    ],
    [CLEAN.replace("usdc", "my token"), "indexer.yaml:6: sources.my token: a name starts with a letter"],
    [`${CLEAN}    startBlock: 1\n`, "indexer.yaml:11: this key appears twice."],
    [CLEAN.replace("    id", "\tid"), "indexer.yaml:3: YAML does not allow tabs"],
    ["", "indexer.yaml:1: chains: this key is required."],
    [
      CLEAN.replace("sources:", "  twin: { id: 1, rpc: http://b }\nsources:"),
      'indexer.yaml:5: chains.twin.id: "main" has the same id.',
    ],
    [
      second(`module: erc20, address: ${USDC}`),
      'indexer.yaml:11: sources.more: "usdc" already indexes 0xa0b8',
    ],
    [second(`abi: ./gone.json, address: ${USDC}`), "indexer.yaml:11: sources.more.abi: Cannot read"],
    [second('abi: "E(uint8)"'), 'indexer.yaml:11: sources.more.address: give either "address" or "factory".'],
    [
      second(`abi: "Swap(uint8)", address: ${USDC}, events: [swap]`),
      'sources.more.events: the ABI has no event "swap". Did you mean "Swap"?',
    ],
    [
      second(`abi: "E(uint8)", factory: { address: ${USDC}, event: "Made(address a, address b)" }`),
      "sources.more.factory.parameter: say which address argument of Made is the child. Use one of: a, b.",
    ],
    [
      `${CLEAN}  erc20: { chain: main, abi: "Transfer(uint8)", address: ${USDC} }\n`,
      'sources.erc20: its table erc20_transfer has the name of one from "usdc".',
    ],
  ])("%#", (text, expected) => {
    expect(refusalOf(text)).toContain(expected);
  });

  test("and never a URL, wherever it was misplaced", () => {
    const texts = [
      CLEAN.replace("${RPC}", RPC.replace("https", "wss")),
      CLEAN.replace("${RPC}", `"${RPC}`),
      CLEAN.replace("${RPC}", `${RPC}\n    ${RPC}: x`),
      CLEAN.replace("id: 1", "id: ${RPC}"),
      CLEAN.replace("chain: main", "chain: ${RPC}"),
    ];
    for (const text of texts) expect(refusalOf(text)).not.toMatch(/rpc\.example|s3cr3t/);
  });
});

test("auto counts as block 0 until it is resolved", () => {
  const [source] = load(`${CLEAN.replace("1200000", "Auto")}    partial: True\n`).sources;
  expect(source).toMatchObject({ startBlock: 0, autoStart: true, partial: true });
});

test("one token may be split between sources by block", () => {
  const text = `${CLEAN}  early: { module: erc20, chain: main, address: ${USDC}, endBlock: 1199999 }\n`;
  expect(load(text).tables).toHaveLength(4);
});

test("indexer.schema.json is current (update it with `npm test -- -u`)", async () => {
  const schema = declarationJsonSchema(modules);
  await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot("../../indexer.schema.json");
});

test("the JSON Schema accepts what an editor reads from a good file, and flags a wrong key", () => {
  const isValid = new Ajv({ strict: false }).compile(declarationJsonSchema(modules));
  const example = readFileSync(new URL("../../indexer.yaml", import.meta.url), "utf8");
  const withAbi = `${CLEAN}  pool: { chain: main, abi: ./a.json, factory: { address: [${USDC}], event: Made }, events: A }\n`;
  for (const text of [
    example,
    withAbi,
    `${CLEAN.replace("1200000", "auto")}    partial: true\n`,
    CLEAN.replaceAll('"', "").replace("1200000", "1_200_000"),
  ]) {
    expect(isValid(parse(text)), JSON.stringify(isValid.errors)).toBe(true);
  }
  for (const text of [
    CLEAN.replace("startBlock", "start"),
    CLEAN.replace(/ +address.*\n/, ""),
    CLEAN.replace(/ +rpc.*\n/, ""),
  ]) {
    expect(isValid(parse(text))).toBe(false);
  }
});
