import fc from "fast-check";
import type { Hex } from "viem";
import { expect, test } from "vitest";
import { decodeRecord, encodeRecord } from "../../src/backfill/record.ts";

test("a record gives back the blocks that went in", async () => {
  const hex = fc.uint8Array().map((bytes): Hex => `0x${Buffer.from(bytes).toString("hex")}`);
  const number = fc.maxSafeNat();
  const log = fc.record({
    index: number,
    txHash: hex,
    address: hex,
    topics: fc.array(hex, { maxLength: 4 }),
    data: hex,
  });
  const block = fc.record({ number, hash: hex, timestamp: number, logs: fc.array(log) });
  await fc.assert(
    fc.asyncProperty(fc.array(block), async (blocks) => {
      expect(await decodeRecord(await encodeRecord(blocks))).toEqual(blocks);
    }),
  );
});

test("a record that was stored in format 1 still opens", async () => {
  const stored =
    "CyIAAICqqqrq/3TnsxyI1RRAbwcBPpgZgB7O4gbXg1MYRhgAhqFj7CHLnLq92CXms8oHQM/dzwO/1kT+VrUY6BtLKTH3KkkG";
  expect(await decodeRecord(Buffer.from(stored, "base64"))).toEqual([
    {
      number: 1204,
      hash: "0xb1",
      timestamp: 1700001204,
      logs: [{ index: 3, txHash: "0xa1", address: "0xc1", topics: ["0x01", "0x02"], data: "0xff" }],
    },
  ]);
});
