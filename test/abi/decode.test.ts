import fc from "fast-check";
import {
  type AbiEvent,
  type AbiParameter,
  concat,
  encodeAbiParameters,
  type Hex,
  numberToHex,
  parseAbiItem,
  toHex,
} from "viem";
import { expect, test } from "vitest";
import { createEventDecoder } from "../../src/abi/decode.ts";
import { bytesToText } from "../../src/abi/text.ts";

type Typed = { parameter: AbiParameter; values: fc.Arbitrary<unknown> };

const hex = (size?: number) =>
  fc.uint8Array({ minLength: size, maxLength: size ?? 70 }).map((bytes) => toHex(bytes));
const plain = (type: string, values: fc.Arbitrary<unknown>): Typed => ({ parameter: { type }, values });

const integers = fc.tuple(fc.boolean(), fc.integer({ min: 1, max: 32 })).map(([signed, bytes]) => {
  const span = 1n << BigInt(bytes * 8);
  const values = signed ? fc.bigInt(-span / 2n, span / 2n - 1n) : fc.bigInt(0n, span - 1n);
  return plain(`${signed ? "int" : "uint"}${bytes * 8}`, bytes <= 6 ? values.map(Number) : values);
});

const tupleOf = (members: Typed[]): Typed => ({
  parameter: {
    type: "tuple",
    components: members.map(({ parameter }, i) => ({ ...parameter, name: `m${i}` })),
  },
  values: fc.record(Object.fromEntries(members.map(({ values }, i) => [`m${i}`, values])), {
    noNullPrototype: true,
  }),
});

const { type: types } = fc.letrec<{ type: Typed }>((tie) => ({
  type: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(
      integers,
      fc.integer({ min: 1, max: 32 }).map((size) => plain(`bytes${size}`, hex(size))),
      fc.constantFrom(
        plain("address", hex(20)),
        plain("bool", fc.boolean()),
        plain("bytes", hex()),
        plain(
          "string",
          fc.string({ unit: "grapheme" }).filter((text) => !text.includes("\uFFFD")),
        ),
      ),
    ),
    fc.array(tie("type"), { minLength: 1, maxLength: 3 }).map(tupleOf),
    fc.tuple(tie("type"), fc.constantFrom(undefined, 1, 2)).map(([{ parameter, values }, length]) => ({
      parameter: { ...parameter, type: `${parameter.type}[${length ?? ""}]` },
      values: fc.array(values, { minLength: length, maxLength: length ?? 3 }),
    })),
  ),
}));

const word = (value: number | bigint) => numberToHex(value, { size: 32 });
const decode = (signature: string, topics: Hex[], data: Hex) =>
  createEventDecoder(parseAbiItem(`event E(${signature})`) as AbiEvent)([word(0), ...topics], data);

test("whatever viem encodes decodes to the same values, and with its last word cut off does not decode", () => {
  const cases = fc
    .array(types, { minLength: 1, maxLength: 4 })
    .map(tupleOf)
    .chain(({ parameter, values }) =>
      values.map((args) => ({ inputs: parameter.components, args: args as object })),
    );
  fc.assert(
    fc.property(cases, ({ inputs, args }) => {
      const data = encodeAbiParameters(inputs, Object.values(args));
      const decoder = createEventDecoder({ type: "event", name: "E", inputs });
      expect(decoder([word(0)], data)).toEqual(args);
      expect(decoder([word(0)], data.slice(0, -64) as Hex)).toBeUndefined();
    }),
    { numRuns: 300 },
  );
});

test("random data never throws", () => {
  const words = fc.array(
    fc.oneof(
      fc.nat(8).map((n) => word(n * 32)),
      fc.nat(3).map(word),
      hex(32),
    ),
    { maxLength: 12 },
  );
  fc.assert(
    fc.property(types, words, ({ parameter }, list) => {
      const args = createEventDecoder({ type: "event", name: "E", inputs: [parameter] })(
        [word(0)],
        concat(["0x", ...list]),
      );
      expect(args === undefined || args.length === 1).toBe(true);
    }),
    { numRuns: 500 },
  );
});

test.each<[string, string, Hex[], Hex]>([
  [
    "an ERC-721 transfer",
    "address indexed a, address indexed b, uint256 c",
    [word(1), word(2), word(3)],
    "0x",
  ],
  ["a topic too many, with data", "address indexed a, uint256 c", [word(1), word(2)], word(3)],
  ["an address with high bits set", "address a", [], word(1n << 160n)],
  ["a uint8 of 256", "uint8 a", [], word(256)],
  ["an int8 of 128", "int8 a", [], word(128)],
  ["a bool of 2", "bool a", [], word(2)],
  ["a length of 2^255", "uint256[] a", [], concat([word(32), word(1n << 255n)])],
  ["elements that share one offset", "bytes[] a", [], concat([32, 3, 96, 96, 96, 64, 1, 1].map(word))],
])("%s does not decode", (_, signature, topics, data) => {
  expect(decode(signature, topics, data)).toBeUndefined();
});

test("arguments without names of their own come by position, and an indexed string is its hash", () => {
  expect(decode("uint8 a, string indexed, bool", [word(7)], concat([word(5), word(1)]))).toEqual([
    5,
    word(7),
    true,
  ]);
});

test("text keeps every byte string apart, and never holds NUL", () => {
  const pieces = fc.constantFrom(
    [0],
    [0xff],
    [0xef, 0xbf, 0xbd],
    [0x30],
    [0x66],
    [0xc3],
    [0xa9],
    [0xef, 0xbb, 0xbf],
  );
  fc.assert(
    fc.property(fc.array(pieces), (list) => {
      const bytes = Buffer.from(list.flat());
      const text = bytesToText(bytes);
      expect(text).not.toContain("\0");
      const restored = text.split(/\uFFFD(..)/).map((part, i) => Buffer.from(part, i % 2 ? "hex" : "utf8"));
      expect(Buffer.concat(restored)).toEqual(bytes);
    }),
    { numRuns: 500 },
  );
  expect(["é\\n✓", "a\0b"].map((text) => bytesToText(Buffer.from(text)))).toEqual(["é\\n✓", "a\uFFFD00b"]);
});
