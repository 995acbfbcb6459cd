import type { Sql } from "../database/database.ts";

export const LOCK_TIMED_OUT = "55P03";

/** Below Postgres's deadlock timeout of 1 s, so that it is always the switch that backs off and never a reader. */
export const LOCK_BUDGET_MS = 700;

/** How long each of the quick attempts waits for a further view. */
const QUICK_WAIT_MS = 5;

/** Limits the next wait to `ms`, and to what the running statement has left of the budget. */
const limitWait = (ms: number): string =>
  `PERFORM set_config('lock_timeout', greatest(1, least(${ms},
     ${LOCK_BUDGET_MS} - 1000 * extract(epoch FROM clock_timestamp() - statement_timestamp())))::int::text, true);`;

/** One statement, so that readers have the least time to slip in between two locks. */
async function tryLocks(sql: Sql, views: string[], furtherWaitMs: number): Promise<void> {
  // LOCK would take the tables under a view too. This changes nothing, and locks only the view.
  const locks = views
    .map((view) => `ALTER VIEW ${view} RESET (check_option);`)
    .join(limitWait(furtherWaitMs));
  await sql.query(`DO $$ BEGIN ${limitWait(LOCK_BUDGET_MS)} ${locks} ${limitWait(LOCK_BUDGET_MS)} END $$`);
}

/**
 * Locks all the views, or throws. A join may hold one view while it waits for another that is locked already, and
 * then only letting go helps. So it tries quickly, from each view in turn, before one patient try for slow queries.
 */
export async function lockViews(sql: Sql, views: string[]): Promise<void> {
  await sql.query("SAVEPOINT lock_views");
  for (let turn = 0, deadline = Date.now() + LOCK_BUDGET_MS; ; turn++) {
    const isLast = Date.now() > deadline;
    const order = views.map((_, index) => views[(index + turn) % views.length] as string);
    try {
      return await tryLocks(sql, order, isLast ? LOCK_BUDGET_MS : QUICK_WAIT_MS);
    } catch (error) {
      if (isLast || Object(error).code !== LOCK_TIMED_OUT) throw error;
      await sql.query("ROLLBACK TO lock_views");
    }
  }
}
