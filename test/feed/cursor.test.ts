import fc from "fast-check";
import { expect, test } from "vitest";
import { decodeCursor, encodeCursor } from "../../src/feed/cursor.ts";

const block = fc.integer({ min: -1 });
const optional = <T>(value: fc.Arbitrary<T>) => fc.option(value, { nil: undefined });
const mark = fc.record({ block, index: fc.maxSafeNat(), hash: fc.string() });
const place = fc.record({
  chainId: fc.maxSafeNat(),
  source: fc.string(),
  fingerprint: fc.string(),
  startBlock: block,
  repair: fc.maxSafeNat(),
  through: block,
  mark: optional(mark),
  anchor: optional(mark),
});
const snapshot = fc.record({
  tables: fc.nat(),
  after: fc.string(),
  floors: fc.dictionary(fc.nat().map(String), block),
});
const cursors = fc.record({
  scope: fc.string(),
  turn: fc.nat(),
  places: fc.array(place),
  snapshot: optional(snapshot),
});

test("a cursor is safe in a URL, and decodes to what was encoded", () => {
  fc.assert(
    fc.property(cursors, (cursor) => {
      const text = encodeCursor(cursor);
      expect(encodeURIComponent(text)).toBe(text);
      expect(decodeCursor(text, cursor.scope)).toEqual(cursor);
    }),
  );
});

test("a cursor with any one character changed is refused", () => {
  fc.assert(
    fc.property(cursors, fc.nat(), fc.constantFrom(..."0aZ-_."), (cursor, position, character) => {
      const text = encodeCursor(cursor);
      const changed = [...text].with(position % text.length, character).join("");
      fc.pre(changed !== text);
      expect(() => decodeCursor(changed, cursor.scope)).toThrow(/malformed|format version/);
    }),
  );
});

test("a cursor that was stored in version 1 still opens", () => {
  const stored =
    "1.WyIwYTFiMmMzZCIsMSxbWzk5OSwidXNkYyIsIjRlNWY2MDcxIiwxMjAwLDAsMTE0MCxbMTIwNCwzLCJhYmNkZWYwMTIzNDU2Nzg5Il0sWzExMzksMCwiMDEyMzQ1Njc4OWFiY2RlZiJdXV0sWzEsIiIseyI5OTkiOjEyMDR9XV0.7d1e5f";
  expect(decodeCursor(stored, "0a1b2c3d")).toEqual({
    scope: "0a1b2c3d",
    turn: 1,
    places: [
      {
        chainId: 999,
        source: "usdc",
        fingerprint: "4e5f6071",
        startBlock: 1200,
        repair: 0,
        through: 1140,
        mark: { block: 1204, index: 3, hash: "abcdef0123456789" },
        anchor: { block: 1139, index: 0, hash: "0123456789abcdef" },
      },
    ],
    snapshot: { tables: 1, after: "", floors: { 999: 1204 } },
  });
});
