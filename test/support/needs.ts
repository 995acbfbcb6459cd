import { describe } from "vitest";

/** `describe` for a suite that needs something from the machine. Without it the suite says why it is skipped; in CI it fails. */
export function describeWith(isPresent: boolean, remedy: string) {
  return (name: string, suite: () => void) => {
    if (isPresent) return describe(name, suite);
    if (process.env.CI) throw new Error(`"${name}" must run in CI: ${remedy}.`);
    process.stderr.write(`Skipped "${name}": ${remedy}.\n`);
    return describe.skip(name, suite);
  };
}
