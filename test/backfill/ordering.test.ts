import { setImmediate } from "node:timers/promises";
import fc from "fast-check";
import type { Hex } from "viem";
import { expect, test } from "vitest";
import { mergeScans } from "../../src/backfill/merge.ts";
import { pages } from "../../src/backfill/pager.ts";
import { scan } from "../../src/chains/pool/scan.ts";
import { planSpans } from "../../src/chains/selection.ts";
import type { Block, Interest, Log, Selection } from "../../src/chains/types.ts";

const LAST = 60;
const places = fc.uniqueArray(fc.nat(LAST * 4 + 3)).map((list) => list.sort((a, b) => a - b));

/** Place `p` is log `p % 4` of block `p / 4`. */
const blocksOf = (list: number[]): Block[] =>
  [...new Set(list.map((place) => place >> 2))].map((number) => ({
    number,
    hash: `0x${number}`,
    timestamp: number,
    logs: list.filter((place) => place >> 2 === number).map((place) => ({ index: place % 4 }) as Log),
  }));

/** A scan whose reads finish out of order, and often stop short. */
function unevenScan(list: number[], dice: number[]) {
  let throws = 0;
  const roll = () => (throws++ % 5 === 4 ? 9 : dice[throws % dice.length]);
  return scan(
    {
      pace: () => ({ width: 1 + roll(), concurrency: 1 + roll() }),
      async read(from, wanted) {
        for (let turns = roll(); turns > 0; turns--) await setImmediate();
        const to = Math.min(wanted, from - 1 + roll() + (throws % 3));
        return { to, blocks: blocksOf(list).filter(({ number }) => number >= from && number <= to) };
      },
    },
    0,
    LAST,
  );
}

test("merged scans give each log once, in order, in pages of whole blocks that end at the last block", async () => {
  const dice = fc.array(fc.nat(9), { minLength: 1 });
  await fc.assert(
    fc.asyncProperty(
      fc.array(places, { maxLength: 3 }),
      dice,
      fc.integer({ min: 1, max: 20 }),
      async (lists, rolls, size) => {
        const merged = mergeScans(
          lists.map((list) => unevenScan(list, rolls)),
          0,
          LAST,
        );
        const found: Block[] = [];
        for await (const page of pages(merged, { number: LAST, hash: `0x${LAST}`, timestamp: LAST }, size)) {
          expect(page.length).toBeLessThanOrEqual(size);
          found.push(...page);
        }
        expect(found.filter(({ logs }) => logs.length > 0)).toEqual(
          blocksOf([...new Set(lists.flat())].sort((a, b) => a - b)),
        );
        expect(found.filter(({ number }) => number === LAST)).toEqual([found.at(-1)]);
      },
    ),
  );
});

test("a plan fetches exactly what is wanted and not held", () => {
  const interest: fc.Arbitrary<Interest> = fc
    .tuple(
      fc.subarray(["a", "b", "c"], { minLength: 1 }),
      fc.subarray<Hex>(["0x1", "0x2", "0x3"], { minLength: 1 }),
      fc.nat(20),
      fc.nat(20),
    )
    .map(([emitters, topics, from, length]) => ({ emitters, topics, from, to: from + length }));
  const pairs = (list: Selection[]) =>
    list.flatMap(({ emitters, topics }) => emitters.flatMap((e) => topics.map((t) => e + t)));

  fc.assert(
    fc.property(
      fc.array(interest, { maxLength: 4 }),
      fc.array(interest, { maxLength: 4 }),
      (wanted, cached) => {
        const spans = planSpans(wanted, cached, 5, 30);
        for (let block = 0; block < 40; block++) {
          const here = <T extends { from: number; to: number }>(list: T[]) =>
            list.filter(({ from, to }) => from <= block && block <= to);
          expect(here(spans)).toHaveLength(block >= 5 && block <= 30 ? 1 : 0);
          for (const { held, missing } of here(spans)) {
            const needed = [...new Set(pairs(here(wanted)))];
            expect(pairs(missing).sort()).toEqual(
              needed.filter((pair) => !pairs(here(cached)).includes(pair)).sort(),
            );
            expect(pairs([...held, ...missing])).toEqual(expect.arrayContaining(needed));
            expect(here(cached)).toEqual(expect.arrayContaining(held));
          }
        }
      },
    ),
  );
});
