import { type AbiEvent, type Hex, parseAbi, toEventSelector, toEventSignature } from "viem";
import { UserError } from "../shared/errors.ts";

const OTHER_DECLARATION = /^(function|error|constructor|fallback|receive)\b/;

/** Events from Solidity-style lines. The word `event` and the semicolon are optional; structs may be used. */
export function parseSignatures(lines: readonly string[]): AbiEvent[] {
  const tidy = lines.map((line) =>
    line
      .replace(/\s+/g, " ")
      .trim()
      .replace(/ ?[;,]$/, "")
      .replace(/ ?\( ?/, "(")
      .replace(/ \)/g, ")"),
  );
  const structs = tidy.filter((line) => line.startsWith("struct "));
  return tidy
    .filter((line) => !structs.includes(line) && !OTHER_DECLARATION.test(line))
    .map((line) => {
      const [, body, anonymous] = /^(?:event )?(.*?)( anonymous)?$/.exec(line) ?? [];
      try {
        const [event] = parseAbi([...structs, `event ${body}`] as string[]);
        return { ...(event as AbiEvent), anonymous: anonymous !== undefined };
      } catch {
        const example = "Transfer(address indexed from, address indexed to, uint256 value)";
        throw new UserError(`"${line.slice(0, 200)}" is not an event signature. Write it like ${example}.`);
      }
    });
}

export const topicOf = (event: AbiEvent): Hex => toEventSelector(event);

/** The name and types alone, such as `Transfer(address,address,uint256)`. */
export const signatureOf = (event: AbiEvent): string => toEventSignature(event);
