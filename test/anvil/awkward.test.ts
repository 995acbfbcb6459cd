import { keccak256, maxInt128, maxUint256, minInt256, type RpcBlock, toHex } from "viem";
import { beforeAll, describe, expect, test } from "vitest";
import type { LocalChain } from "../../demo/chain.ts";
import { EVENT_COLUMNS } from "../../src/modules/table.ts";
import { createFolder } from "../support/folder.ts";
import { startTidemark, type Tidemark } from "../support/tidemark.ts";
import { Awkward, emitAwkwardEvents, TEXTS } from "./support/awkward.ts";
import { declare, startChain } from "./support/chain.ts";

const SOMEONE = "0xabcdefabcdefabcdefabcdefabcdefabcdefabcd";
const NOBODY = "0x0000000000000000000000000000000000000000";

describe("an awkward contract's tables", () => {
  let tidemark: Tidemark;
  let chain: LocalChain;

  /** The rows without the columns that every event has. */
  const argumentsIn = async (table: string, query?: string) =>
    (await tidemark.rows(table, query)).map((row) =>
      Object.fromEntries(Object.entries(row).filter(([field]) => !(field in EVENT_COLUMNS))),
    );

  beforeAll(async () => {
    chain = await startChain();
    const awkward = await chain.deploy(Awkward);
    const source = { abi: "./out/Awkward.sol/Awkward.json", address: awkward.address };
    tidemark = await startTidemark(
      createFolder({
        "out/Awkward.sol/Awkward.json": { ...Awkward, methodIdentifiers: {}, id: 0 },
        "indexer.yaml": declare(chain, {
          odd: source,
          some: { ...source, events: ["Signed", "Overloaded(uint256)"] },
        }),
      }),
    );
    await tidemark.ready();
    await emitAwkwardEvents(awkward);
    await tidemark.indexed("anvil", await chain.head());
  });

  test.each<[string, string, object]>([
    ["one overload", "odd_overloaded_3f6d5e98", { value: "7" }],
    ["the other overload", "odd_overloaded_91327fdb", { who: SOMEONE, flag: false }],
    ["unnamed arguments", "odd_unnamed", { arg0: SOMEONE, arg1: 0, arg2: "0x00ff" }],
    ["no arguments", "odd_bare", {}],
    ["an indexed string", "odd_labelled", { label: keccak256(toHex("tide")), plain: "tide" }],
    [
      "tuples",
      "odd_placed",
      {
        order: {
          memo: "two legs",
          legs: [
            { asset: SOMEONE, size: "-5" },
            { asset: NOBODY, size: String(maxInt128) },
          ],
          tag: "0xdeadbeef",
        },
      },
    ],
    ["nested arrays", "odd_nested", { grid: [[], ["0", String(maxUint256)]], pair: ["", "right"], none: [] }],
    [
      "integers at their limits",
      "odd_signed",
      { tiny: -128, small: -(2 ** 47), least: String(minInt256), most: String(maxUint256) },
    ],
    [
      "reserved names",
      "odd_reserved",
      { argId: "1", argTimestamp: 2, argCheckpoint: "three", argOperation: true, argLimit: 5 },
    ],
    [
      "very long names",
      "odd_an_event_whose_name_goes_on_for_fa_8ad12e",
      {
        anArgumentWhoseNameGoesOnForFarLongerThanAny7a10af: 1,
        anArgumentWhoseNameGoesOnForFarLongerThanAny1a2433: 2,
      },
    ],
  ])("%s", async (_, table, values) => {
    expect(await argumentsIn(table)).toEqual([values]);
  });

  test("arguments named like common columns leave those columns alone", async () => {
    const { transactions, timestamp } = await chain.request<RpcBlock>("eth_getBlockByNumber", "0x2", false);
    expect(await tidemark.rows("odd_reserved")).toMatchObject([
      { id: `31337:${transactions[0]}:7`, timestamp: Number(timestamp) },
    ]);
  });

  test("strings keep every byte, in text and in JSON", async () => {
    expect(await argumentsIn("odd_said")).toEqual(TEXTS.map(([, text]) => ({ text, inJson: [text] })));
  });

  test("a filter tells a string from the same one with NUL in it", async () => {
    expect(await argumentsIn("odd_said", "text=ab")).toEqual([{ text: "ab", inJson: ["ab"] }]);
  });

  test("`events` selects by name and by signature, and renames nothing", async () => {
    const { tables } = await tidemark.json("/v1/tables");
    const names: string[] = tables.map(({ name }: { name: string }) => name);
    expect(names.filter((name) => name.startsWith("some_"))).toEqual([
      "some_signed",
      "some_overloaded_3f6d5e98",
    ]);
    expect(await tidemark.rows("some_overloaded_3f6d5e98")).toMatchObject([{ source: "some", value: "7" }]);
  });
});
