import { declarationPath, readVariables } from "../declaration/environment.ts";
import { diagnose } from "../doctor/diagnose.ts";
import { formatReport } from "../doctor/report.ts";

export async function doctor({ config }: { config?: string }): Promise<void> {
  const file = declarationPath(config);
  const findings = await diagnose(file, readVariables(file));
  const code = findings.some(({ level }) => level === "fail") ? 1 : 0;
  // A request to an origin that hangs would keep the process alive.
  process.stdout.write(`${formatReport(findings)}\n`, () => process.exit(code));
}
