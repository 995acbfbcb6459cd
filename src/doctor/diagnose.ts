import type { Variables } from "../declaration/document.ts";
import { readEnvironment } from "../declaration/environment.ts";
import { loadProject, type Project } from "../modules/project.ts";
import { checkChain } from "./chain.ts";
import { checkDatabase } from "./database.ts";
import { checkEnvironment } from "./environment.ts";
import { about, type Finding, failureOf } from "./finding.ts";

const TOTAL_MS = 26_000;

/** A fault in one part does not hide those in the others. Requests that hang may outlast the result. */
export async function diagnose(file: string, variables: Variables, totalMs = TOTAL_MS): Promise<Finding[]> {
  const now = Date.now();
  const deadlines = {
    admission: now + totalMs / 4,
    origins: now + totalMs * 0.6,
    startBlocks: now + totalMs,
  };

  let project: Project | undefined;
  let declaration: Finding;
  try {
    project = loadProject(file, variables);
    const { sources, chains, tables } = project;
    declaration = about("declaration").ok(
      `${sources.length} source(s) on ${chains.length} chain(s) give ${tables.length} table(s).`,
    );
  } catch (error) {
    declaration = failureOf("declaration", error);
  }

  async function checkSurroundings(): Promise<Finding[]> {
    const environment = readEnvironment(variables);
    const database = await checkDatabase(environment.databaseUrl, deadlines.origins);
    return [...checkEnvironment(environment, variables, project), ...database];
  }

  const checkChains = (project: Project): Promise<Finding[]>[] =>
    project.chains.map((chain) =>
      checkChain(project, chain, deadlines).catch((error) => [failureOf(chain.name, error)]),
    );

  const rest = await Promise.all([
    checkSurroundings().catch((error) => [failureOf("environment", error)]),
    ...(project ? checkChains(project) : []),
  ]);
  return [declaration, ...rest.flat()];
}
