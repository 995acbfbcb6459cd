import type { Finding } from "./finding.ts";

/** The findings under their subjects, and a verdict. */
export function formatReport(findings: Finding[]): string {
  const lines = findings.flatMap(({ level, subject, message }, index) => [
    ...(subject === findings[index - 1]?.subject ? [] : [subject]),
    ...message.split("\n").map((line) => `  ${level.padEnd(4)}  ${line.replace(/\p{Cc}/gu, " ")}`),
  ]);
  const [failures, warnings] = ["fail", "warn"].map(
    (level) => findings.filter((finding) => finding.level === level).length,
  );
  const verdict = failures
    ? `${failures} problem(s) would stop \`start\``
    : "Nothing found would stop `start`";
  return [...lines, "", `${verdict}; ${warnings} warning(s).`].join("\n");
}
