import type { Origin } from "../chains/pool/origin.ts";
import type { Pool } from "../chains/pool/pool.ts";
import type { ProjectSource } from "../modules/project.ts";
import { memoize } from "../shared/collections.ts";
import { UserError } from "../shared/errors.ts";
import { type Claim, claimsOf, predecessorOf, startOf } from "./claims.ts";
import { createCodeReader } from "./code-reader.ts";
import { createLogSearch, type LogFinding } from "./earlier-logs.ts";
import { findDeployment, type StateFinding } from "./old-state.ts";
import { describeRefusal, type Evidence } from "./refusal.ts";

type Status = "proved" | "unproved" | "partial";
type Verdict = "proved" | "unproved" | Evidence;

/** For a whole chain. The check runs at every start, also on an origin that allows 100 requests a minute. */
const LOG_REQUESTS = 12;
const SECOND_OPINION_REQUESTS = 2;

async function askState(origins: Origin[], claims: Claim[]): Promise<Map<Claim, StateFinding>> {
  const findings = new Map<Claim, StateFinding>();
  for (const origin of origins) {
    const read = createCodeReader(origin);
    const { head } = origin;
    const ask = async (claim: Claim): Promise<void> => {
      const finding = await findDeployment(read, claim.addresses, Math.min(claim.to, head));
      // Absence at the head says nothing of the blocks that this origin has yet to see.
      if (finding.kind === "deployed" || (finding.kind === "absent" && claim.to <= head))
        findings.set(claim, finding);
    };
    await Promise.all(claims.filter((claim) => !findings.has(claim)).map(ask));
  }
  return findings;
}

function verdictOf(state: StateFinding | undefined, { first, isComplete }: LogFinding): Verdict {
  if (first) return { ...first, kind: isComplete ? "first log" : "some log" };
  if (state?.kind === "deployed") return { ...state.first, kind: "deployment" };
  return state || isComplete ? "proved" : "unproved";
}

async function judge(origins: Origin[], claims: Claim[]): Promise<Map<Claim, Verdict>> {
  const states = await askState(origins, claims);
  const verdicts = new Map<Claim, Verdict>();
  for (const [claim, state] of states)
    if (state.kind === "absent" && state.exact) verdicts.set(claim, "proved");

  // A node may report pruned state as empty, so its other findings get a short look for logs too.
  const open = claims.filter((claim) => !verdicts.has(claim));
  open.sort((a, b) => Number(states.has(b)) - Number(states.has(a)));
  const search = createLogSearch(origins);
  let requestsLeft = LOG_REQUESTS;
  for (const [index, claim] of open.entries()) {
    const state = states.get(claim);
    const to = state?.kind === "deployed" ? state.first.block - 1 : claim.to;
    const share = requestsLeft / (open.length - index);
    const allowed = state ? Math.min(Math.floor(share), SECOND_OPINION_REQUESTS) : Math.ceil(share);
    const logs = await search({ ...claim, to }, allowed);
    requestsLeft -= logs.requests;
    verdicts.set(claim, verdictOf(state, logs));
  }
  return verdicts;
}

/** A source is only as complete as those that it continues. */
function statusesOf(sources: ProjectSource[], verdicts: Map<Claim, Verdict>): Record<string, Status> {
  const statusOf: (source: ProjectSource) => Status = memoize((source) => {
    if (source.partial) return "partial";
    const { addresses } = source.contracts;
    if (addresses.length === 0) return startOf(source) === 0 ? "proved" : "unproved";
    const own = [...verdicts].filter(([claim]) => claim.source === source).map(([, verdict]) => verdict);
    const inherited = addresses
      .flatMap((address) => predecessorOf(source, address, sources) ?? [])
      .map(statusOf);
    if (inherited.includes("partial")) return "partial";
    return [...own, ...inherited].includes("unproved") ? "unproved" : "proved";
  });
  return Object.fromEntries(sources.map((source) => [source.name, statusOf(source)]));
}

/** For the sources of one chain, by name. Throws a UserError when one starts after its contract's deployment. */
export async function checkStartBlocks(
  pool: Pool,
  sources: ProjectSource[],
): Promise<Record<string, "proved" | "unproved" | "partial">> {
  const claims = sources.flatMap((source) => claimsOf(source, sources));
  if (claims.length === 0) return statusesOf(sources, new Map());

  const admitted = (): Origin[] => pool.origins.filter(({ head }) => head >= 0);
  // Indexing would wait for an origin too, and an outage must not let a late start through.
  if (admitted().length === 0) await pool.run(0, async () => {});
  const verdicts = await judge(admitted(), claims);

  const refusals = claims.flatMap((claim) => {
    const verdict = verdicts.get(claim);
    return typeof verdict === "object" ? [describeRefusal(claim, verdict)] : [];
  });
  if (refusals.length > 0) throw new UserError(refusals.join("\n"));
  return statusesOf(sources, verdicts);
}
