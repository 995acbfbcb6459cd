import fc from "fast-check";
import { expect, test } from "vitest";
import { parseHeader } from "../../src/chains/evm/wire.ts";
import { createFollower } from "../../src/chains/follower.ts";
import { MockChain } from "../support/mock-chain.ts";

const WINDOW = 8;

function follow(chain: MockChain) {
  const header = (number: number) => parseHeader(chain.at(number)?.block);
  const delivered = [header(0).hash];
  const settled = [header(0).hash];
  const follower = createFollower({
    start: header(0),
    reorgWindow: WINDOW,
    tooDeep: (block) => new Error(`block ${block} was settled`),
    readHeaders: async (numbers) => numbers.map(header),
    readLogs: async (headers) => headers.map((header) => ({ ...header, logs: [] })),
    settle: async ({ hash }) => void settled.push(hash),
    async deliver({ hash, parentHash }, replaces) {
      delivered.length -= replaces;
      expect(parentHash).toBe(delivered.at(-1));
      delivered.push(hash);
    },
  });
  const canonical = () => Array.from({ length: chain.head + 1 }, (_, number) => header(number).hash);
  return { delivered, settled, canonical, advance: (to = chain.head) => follower.advanceTo(header(to)) };
}

test("any run of reorgs inside the window ends on the canonical chain, and no settled block is replaced", async () => {
  const step = fc.record({
    depth: fc.nat(WINDOW),
    mined: fc.oneof(fc.integer({ min: 1, max: 12 }), fc.constant(300)),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(step, { maxLength: 8 }), async (steps) => {
      const chain = new MockChain();
      const { delivered, settled, canonical, advance } = follow(chain);
      for (const { depth, mined } of steps) {
        chain.rewindTo(Math.max(chain.head - depth, settled.length - 1));
        chain.mineMany(mined);
        expect(await advance()).toBe(true);
        expect(delivered).toEqual(canonical());
        expect(settled).toEqual(canonical().slice(0, settled.length));
      }
    }),
    { numRuns: 30 },
  );
});

test("a head that merely goes back removes nothing", async () => {
  const { delivered, advance } = follow(new MockChain().mineMany(20));
  for (const head of [20, 15, 3]) await advance(head);
  expect(delivered).toHaveLength(21);
});

test("a reorg past the window is refused, and delivers nothing", async () => {
  const chain = new MockChain().mineMany(20);
  const { delivered, advance } = follow(chain);
  await advance();
  const before = [...delivered];
  chain.rewindTo(20 - WINDOW - 1);
  chain.mineMany(15);
  await expect(advance()).rejects.toThrow("block 12 was settled");
  expect(delivered).toEqual(before);
});
