import { InvalidArgumentError, Option } from "commander";

type Parser = (text: string) => number;

function numberThatIs(description: string, isValid: (value: number) => boolean): Parser {
  return (text) => {
    if (!isValid(Number(text))) throw new InvalidArgumentError(`It must be ${description}.`);
    return Number(text);
  };
}

export const positive: Parser = numberThatIs(
  "a positive number",
  (value) => Number.isFinite(value) && value > 0,
);
export const whole: Parser = numberThatIs(
  "a positive integer",
  (value) => Number.isInteger(value) && value > 0,
);
export const uint32: Parser = numberThatIs(
  "an integer from 0 to 4294967295",
  (value) => value === value >>> 0,
);

export function subsetOf(flags: string, description: string, choices: readonly string[]): Option {
  return new Option(flags, description).choices(choices).default(choices, "all");
}
