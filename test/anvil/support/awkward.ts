import { type Hex, toHex } from "viem";
import type { Contract } from "../../../demo/chain.ts";
import { compile } from "../../../demo/compile.ts";

export const { Awkward } = compile<"Awkward">(new URL("Awkward.sol", import.meta.url));

const unchanged = (text: string): [Hex, string] => [toHex(text), text];

/** The bytes of a string on the chain, and the text that its row must hold. */
export const TEXTS: [Hex, string][] = [
  [toHex("a\0b"), "a\uFFFD00b"],
  unchanged("ab"),
  ["0x61ff62", "a\uFFFDffb"],
  unchanged("tab\tline\nreturn\r"),
  unchanged("back\\slash \\u0000 \\"),
  unchanged(`'single' "double"`),
  // COPY's marks for NULL and for the end of the data.
  unchanged("\\N"),
  unchanged("\n\\.\n"),
  unchanged(""),
  unchanged("潮 🌊"),
];

export async function emitAwkwardEvents(awkward: Contract) {
  await awkward.send("emitShapes");
  await awkward.send("say", [TEXTS.map(([bytes]) => bytes)]);
}
