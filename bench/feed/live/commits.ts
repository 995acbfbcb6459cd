import type { Database } from "../database.ts";
import type { Arrival, Observer } from "./observer.ts";

/** Hears of each new row of a table as it commits. Polling would take processor time from the indexer. */
export async function observeCommits({ sql }: Database, table: string): Promise<Observer> {
  const arrivals: Arrival[] = [];
  sql.on("notification", ({ payload = "" }) => arrivals.push({ id: payload, at: performance.now() }));
  await sql.query(`
    CREATE FUNCTION announce_row() RETURNS trigger LANGUAGE plpgsql
      AS 'BEGIN PERFORM pg_notify(''new_row'', NEW.id); RETURN NULL; END';
    CREATE TRIGGER announce_row AFTER INSERT ON ${table} FOR EACH ROW EXECUTE FUNCTION public.announce_row();
    LISTEN new_row`);
  return () => arrivals;
}
