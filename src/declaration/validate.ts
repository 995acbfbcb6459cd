import type { z } from "zod";
import { suggest } from "../shared/suggest.ts";
import type { Path, YamlDocument } from "./document.ts";

const SHAPES: Record<string, string> = {
  object: "expected keys and values, indented under this one.",
  record: "expected names with their settings, indented under this one.",
  string: "expected a single value.",
  array: "expected a list.",
};

function messageFor(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === "invalid_type") {
    return issue.input === undefined ? "this key is required. Add it." : SHAPES[issue.expected];
  }
  if (issue.code === "invalid_key") return issue.issues[0]?.message;
  if (issue.code === "unrecognized_keys") return Object.keys((issue.inst as z.ZodObject).shape).join();
  return undefined;
}

/** Parses the value at `path`. What is wrong goes to `problems`, one line each. */
export function validate<T>(
  schema: z.ZodType<T>,
  value: unknown,
  { document, path, problems }: { document: YamlDocument; path: Path; problems: string[] },
): T | undefined {
  const result = schema.safeParse(value, { error: messageFor });
  for (const issue of result.error?.issues ?? []) {
    const here = [...path, ...issue.path];
    if (issue.code !== "unrecognized_keys") {
      problems.push(document.describe(here, issue.message));
      continue;
    }
    const knownKeys = issue.message.split(",");
    for (const key of issue.keys) {
      problems.push(document.describe([...here, key], `unknown key. ${suggest(key, knownKeys)}`));
    }
  }
  return result.data;
}
