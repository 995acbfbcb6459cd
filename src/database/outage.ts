import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../shared/errors.ts";
import { log } from "../shared/log.ts";

/** By wording, because Ponder passes an error's message on and drops its code. */
const OUTAGE =
  /\bE(CONN\w+|TIMEDOUT|PIPE|HOSTUNREACH|NETUNREACH|NOTFOUND|AI_AGAIN)\b|connection (terminated|error|to client lost)|terminating connection|not queryable|timeout (exceeded when trying to connect|expired)|database system is|too many clients|read-only transaction/i;

const RETRY_MS = 500;

export const isOutage = (error: unknown): boolean => OUTAGE.test(`${messageOf(error)} ${Object(error).code}`);

/** Repeats `work` for as long as the database is unreachable. `work` must be safe to repeat. */
export async function throughOutages<T>(work: () => Promise<T>): Promise<T> {
  for (let hasWarned = false; ; hasWarned = true) {
    try {
      return await work();
    } catch (error) {
      if (!isOutage(error)) throw error;
      if (!hasWarned) log.warn("The database is unreachable; indexing waits for it");
      await sleep(RETRY_MS);
    }
  }
}
