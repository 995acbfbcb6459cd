import type { Variables } from "../declaration/document.ts";
import type { Environment } from "../declaration/environment.ts";
import { planDeployment } from "../deployments/plan.ts";
import type { Project } from "../modules/project.ts";
import { about, type Finding, failureOf } from "./finding.ts";

export function checkEnvironment(
  { apiKeys, port, schema }: Environment,
  variables: Variables,
  project: Project | undefined,
): Finding[] {
  const { ok, warn } = about("environment");
  const findings = [
    ok(
      apiKeys.length > 0
        ? `The API will listen on port ${port}, with ${apiKeys.length} key(s).`
        : `The API will listen on port ${port}, for this machine only. Set API_KEYS to serve others.`,
    ),
  ];
  if (variables.RAILWAY_DEPLOYMENT_ID && apiKeys.length === 0) {
    findings.push(warn("Railway's health check cannot reach loopback. Set API_KEYS."));
  }
  try {
    if (project) planDeployment(project, { schema, mode: "start", promote: false });
  } catch (error) {
    findings.push(failureOf("environment", error));
  }
  return findings;
}
