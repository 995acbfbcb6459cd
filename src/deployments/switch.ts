import { setTimeout as sleep } from "node:timers/promises";
import { position, readPositions } from "../database/bookkeeping.ts";
import { identifier, type Sql } from "../database/database.ts";
import type { AnyDatabase } from "../database/open.ts";
import type { Catalogue } from "../modules/catalogue.ts";
import { messageOf } from "../shared/errors.ts";
import { quote } from "../shared/redact.ts";
import { type Claim, readCatalogue } from "./claim.ts";
import { endSessions, FROZEN_AFTER_SECONDS } from "./lease.ts";
import { chainBehind, comparableChains, LEVEL_WAIT_MS } from "./level.ts";
import {
  activeOf,
  CHANNEL,
  lockRegistry,
  REGISTRY,
  type Registration,
  readRegistry,
  TRANSACTION_LOCK,
} from "./registry.ts";
import { LOCK_BUDGET_MS, LOCK_TIMED_OUT } from "./view-locks.ts";
import { pointViews } from "./views.ts";

export type Standing = { views: "switched" | "held" | "outranked" } | { views: "blocked"; reason: string };

/** How long a newer deployment must be silent before an older one takes the views back. */
const DEAD_AFTER_SECONDS = 30;

const HAS_DEPENDENTS = "2BP01";

class Blocked extends Error {}

/** Undefined when this deployment should take the views. */
function standingIn(
  registry: Registration[],
  schema: string,
  mayReplaceDead: (owner: Registration) => boolean,
): Standing | undefined {
  const [active, own] = [activeOf(registry), registry.find((row) => row.schema === schema)];
  if (active?.schema === schema) return { views: "held" };
  const isOutranked = active && own && active.rank > own.rank && !mayReplaceDead(active);
  return isOutranked ? { views: "outranked" } : undefined;
}

/** Holds the active deployment's writer still until this one has as many blocks, so that no count goes back. */
async function drawLevel(
  sql: Sql,
  schema: string,
  catalogue: Catalogue,
  active: Registration,
  patienceMs: number,
): Promise<void> {
  const table = identifier(active.schema, position.name);
  if ((await sql.query("SELECT 1 WHERE to_regclass($1) IS NULL", [table])).length > 0) return;
  const chainIds = comparableChains(catalogue, await readCatalogue(sql.query, active.schema));
  await sql.query(`LOCK TABLE ${table} IN SHARE MODE`);
  const theirs = await readPositions(sql.query, active.schema);
  for (const deadline = Date.now() + patienceMs; ; await sleep(20)) {
    // The savepoint lets go of this deployment's own table, which a rollback may need meanwhile.
    await sql.query("SAVEPOINT peek");
    const ours = await readPositions(sql.query, schema);
    await sql.query("ROLLBACK TO peek");
    const behind = chainBehind(chainIds, ours, theirs);
    if (behind === undefined) return;
    if (Date.now() >= deadline)
      throw new Blocked(
        `chain ${behind} is behind the active deployment's block ${theirs.get(behind)?.number}`,
      );
  }
}

function reasonOf(error: unknown): string {
  const { code, detail = "" } = Object(error) as { code?: string; detail?: string };
  if (code === LOCK_TIMED_OUT) return "a long query holds a lock that the switch needs";
  if (code !== HAS_DEPENDENTS) return quote(messageOf(error));
  return `${quote(detail)}, and this deployment removes or changes what it stands on. Drop it, and create it again after the switch`;
}

/**
 * Takes the stable views in one transaction if this deployment should hold them. Call it only when caught up.
 * `trustsSilence` is false just after an outage, when every heartbeat looks old.
 */
export async function claimViews(
  database: AnyDatabase,
  schema: string,
  { lease, catalogue }: Claim,
  trustsSilence: boolean,
): Promise<Standing> {
  const isAlone = database.kind === "embedded";
  const isDead = ({ silentSeconds }: Registration): boolean =>
    isAlone || (trustsSilence && silentSeconds > DEAD_AFTER_SECONDS);
  const known = standingIn(await readRegistry(database.query), schema, isDead);
  if (known) return known;

  try {
    return await database.transaction(async (sql) => {
      await sql.query(`SET LOCAL lock_timeout = ${LOCK_BUDGET_MS}`);
      await lockRegistry(sql);
      await lease.fence(sql);
      const registry = await readRegistry(sql.query);
      const standing = standingIn(registry, schema, isDead);
      if (standing) return standing;

      const active = activeOf(registry);
      // A writer that froze in a transaction would hold its position locked for good. If it thaws, it repeats that work.
      if (active && !isAlone && active.silentSeconds > FROZEN_AFTER_SECONDS)
        await endSessions(sql.query, active.schema, TRANSACTION_LOCK);
      if (active) await drawLevel(sql, schema, catalogue, active, isAlone ? 0 : LEVEL_WAIT_MS);
      await pointViews(sql, schema, catalogue.tables);
      await sql.query(`UPDATE ${REGISTRY} SET activated_at = clock_timestamp() WHERE schema = $1`, [schema]);
      await sql.query(`NOTIFY ${CHANNEL}, 'switch'`);
      return { views: "switched" };
    });
  } catch (error) {
    return { views: "blocked", reason: reasonOf(error) };
  }
}
