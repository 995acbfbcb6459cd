import type { Pool } from "../chains/pool/pool.ts";
import type { Project, ProjectSource } from "../modules/project.ts";
import { checkStartBlocks, resolveAutoStarts } from "../start-blocks/index.ts";
import { about, byDeadline, type Finding, failureOf } from "./finding.ts";

/** `project` holds the sources of the pool's chain only. */
export function checkStarts(
  pool: Pool,
  project: Project,
  subject: string,
  deadline: number,
): Promise<Finding[]> {
  const { ok, warn } = about(subject);

  function describe({ name, startBlock, autoStart }: ProjectSource, status: string | undefined): Finding {
    const start = `${name} starts at block ${startBlock}${autoStart ? " (auto)" : ""}`;
    if (status === "proved") return ok(`${start}, which is proved to be early enough.`);
    if (status === "partial") return ok(`${start}, and is partial.`);
    return warn(`${start}, which is unproved. Compare it with the deployment, or add an archive node.`);
  }

  async function check(): Promise<Finding[]> {
    const { sources } = await resolveAutoStarts(project);
    const statuses = await checkStartBlocks(pool, sources);
    return sources.map((source) => describe(source, statuses[source.name]));
  }

  const late = warn("The check ran out of time, so `start` may still refuse one. Replace the slow origins.");
  return byDeadline(
    deadline,
    check().catch((error) => [failureOf(subject, error)]),
    [late],
  );
}
