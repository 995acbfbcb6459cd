import { relative } from "node:path";
import { isAlias, isMap, isScalar, isSeq, LineCounter, type Node, parseDocument, visit } from "yaml";
import { messageOf, UserError } from "../shared/errors.ts";
import { readTextFile } from "../shared/text-file.ts";

export type Path = readonly PropertyKey[];
export type Variables = Readonly<Record<string, string | undefined>>;

export type YamlDocument = {
  /** Every scalar is the text that was typed, so a bare address is never read as a number. */
  value: unknown;
  /** `file:line: key: message`. A key that is absent is reported on its parent's line. */
  describe(path: Path, message: string): string;
};

// Private-use marks stand in for `${` and `}` while parsing, so a variable needs no quotes, even inside braces.
const VARIABLE = /\$\{(\w+)\}/g;
const MARKED_VARIABLE = /\uE000(\w+)\uE001/g;

const SYNTAX_FIXES: Record<string, string> = {
  DUPLICATE_KEY: "this key appears twice. Remove or rename one.",
  TAB_AS_INDENT: "YAML does not allow tabs as indentation. Use spaces.",
  MULTIPLE_DOCS: "a second YAML document starts here. Remove the --- line.",
};

function locate(root: Node | null, path: Path, resolve: (node: unknown) => unknown): number {
  let node: unknown = root;
  let offset = root?.range?.[0] ?? 0;
  for (const step of path) {
    node = resolve(node);
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === step) : undefined;
    const item = isSeq(node) ? node.items[step as number] : undefined;
    offset = ((pair?.key ?? item) as Node | undefined)?.range?.[0] ?? offset;
    node = pair?.value ?? item;
  }
  return offset;
}

export function readYamlDocument(file: string, variables: Variables): YamlDocument {
  const lineCounter = new LineCounter();
  // Text that is copied from a web page often has no-break spaces.
  const text = readTextFile(file)
    .replace(/\r\n?/g, "\n")
    .replaceAll("\u00A0", " ")
    .replace(VARIABLE, "\uE000$1\uE001");
  // Without prettyErrors no message quotes the file, whose lines may hold keys.
  const document = parseDocument(text, { schema: "failsafe", merge: true, prettyErrors: false, lineCounter });
  const at = (offset: number): string =>
    `${relative(".", file)}:${Math.max(lineCounter.linePos(offset).line, 1)}`;

  const [syntaxError] = document.errors;
  if (syntaxError) {
    const problem =
      SYNTAX_FIXES[syntaxError.code] ?? `not valid YAML: ${syntaxError.message.split(": ")[0]}.`;
    throw new UserError(`${at(syntaxError.pos[0])}: ${problem}`);
  }

  const problems: string[] = [];
  visit(document, {
    Scalar(role, node, ancestors) {
      if (role === "key" || typeof node.value !== "string") return;
      const keys = ancestors.flatMap((parent) => ("key" in parent ? [String(parent.key)] : []));
      const complain = (message: string): void =>
        void problems.push(`${at(node.range?.[0] ?? 0)}: ${keys.join(".")}: ${message}`);
      if (node.value.includes("${"))
        complain(`a variable is written \${NAME}, with letters, digits and _ only.`);
      node.value = node.value
        .replace(MARKED_VARIABLE, (_, name: string) => {
          if (!variables[name])
            complain(`\${${name}} is not set. Set it in the environment or in .env.local.`);
          return variables[name] ?? "";
        })
        .trim();
    },
  });
  if (problems.length > 0) throw new UserError(problems.join("\n"));

  const resolve = (node: unknown): unknown => (isAlias(node) ? node.resolve(document) : node);
  const describe = (path: Path, message: string): string => {
    const key = path.filter((step) => typeof step === "string").join(".");
    // A URL under the wrong key, or read as a key, still holds a secret.
    const details = [key.replace(/\w+:\/\/.*/, "[a URL]"), message.replace(/"\w+:\/\/[^"]*"/g, "this URL")];
    return [at(locate(document.contents, path, resolve)), ...details].filter(Boolean).join(": ");
  };
  try {
    return { value: document.toJS(), describe };
  } catch (error) {
    throw new UserError(describe([], `${messageOf(error)}.`));
  }
}
