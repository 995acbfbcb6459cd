import { parseHeader, quantity } from "../chains/evm/wire.ts";
import { isFailure } from "../chains/pool/rpc-error.ts";
import { count } from "../shared/count.ts";
import { messageOf } from "../shared/errors.ts";
import { quote } from "../shared/redact.ts";
import { about, byDeadline, type Finding } from "./finding.ts";
import { checkTimestamps, measureLogRange } from "./logs.ts";
import type { Probe } from "./probe.ts";
import { checkState } from "./state.ts";

/** Heads that are read at the same moment still differ by a few blocks on a fast chain. */
const TOLERATED_LAG = 16;

/** Under `finality: finalized`, an origin without the tag was never admitted. */
async function checkFinalizedTag({ origin, call }: Probe): Promise<Finding> {
  const { ok } = about(origin.label);
  const reply = await call("eth_getBlockByNumber", ["finalized", false]).catch((error) => {
    if (isFailure(error, "refused")) return null;
    throw error;
  });
  if (reply === null) return ok('It has no "finalized" tag, which the declared finality does not need.');
  const depth = Math.max(0, origin.head - parseHeader(reply).number);
  return ok(`Its "finalized" tag is ${count(depth)} blocks behind its head.`);
}

/** Reads every head at the same moment, and returns how far each origin trails the best. */
export async function measureLags(probes: Probe[]): Promise<(number | undefined)[]> {
  const readHead = async ({ call }: Probe): Promise<number> =>
    quantity(await call("eth_blockNumber", []), "the block number");
  const heads = await Promise.all(probes.map((probe) => readHead(probe).catch(() => undefined)));
  const known = heads.filter((head) => head !== undefined);
  return heads.map((head) =>
    head === undefined || known.length < 2 ? undefined : Math.max(...known) - head,
  );
}

function describeLag({ origin }: Probe, lag: number | undefined): Finding[] {
  if (lag === undefined) return [];
  const { ok, warn } = about(origin.label);
  const fact = `It trails the best origin by ${count(lag)} blocks.`;
  return [lag > TOLERATED_LAG ? warn(`${fact} Let it catch up, or replace it.`) : ok(fact)];
}

/** What an admitted origin can do. `refusesLogs` makes it useless for indexing. */
export async function checkOrigin(
  probe: Probe,
  lag: Promise<number | undefined>,
  deadline: number,
): Promise<{ findings: Finding[]; refusesLogs: boolean }> {
  const { origin, chain } = probe;
  const { ok, warn } = about(origin.label);
  function attempt(what: string, check: Promise<Finding | Finding[]>): Promise<Finding | Finding[]> {
    const unfinished = (why: string): Finding =>
      warn(
        `The check of ${what} did not finish (${why}). Run doctor again, and replace the origin if it recurs.`,
      );
    const settled = check.catch((error) => unfinished(quote(messageOf(error))));
    return byDeadline(deadline, settled, unfinished("out of time"));
  }

  let refusesLogs = false;
  const range = measureLogRange(probe).then((range) => {
    refusesLogs = range.width === 0;
    return range;
  });
  const findings = await Promise.all([
    attempt('the "finalized" tag', checkFinalizedTag(probe)),
    attempt(
      "the log range",
      range.then(({ finding }) => finding),
    ),
    attempt(
      "blockTimestamp",
      range.then(async ({ width }) => (width > 0 ? checkTimestamps(probe, width) : [])),
    ),
    attempt("old state", checkState(probe)),
    attempt(
      "its lag",
      lag.then((blocks) => describeLag(probe, blocks)),
    ),
  ]);
  const admitted = ok(`It serves chain ${chain.id}, at block ${count(origin.head)}.`);
  return { findings: [admitted, ...findings.flat()], refusesLogs };
}
