import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { PGlite } from "@electric-sql/pglite";
import { Mutex } from "async-mutex";
import { type Database, QUERY_CANCELED, type Sql } from "./database.ts";
import { lockFolder } from "./folder-lock.ts";

export type Embedded = Database & { kind: "embedded"; instance: PGlite };

/** A first start that is killed half-way must not leave a broken database under the final name. */
async function initialise(dataFolder: string): Promise<void> {
  const draft = `${dataFolder}.new`;
  rmSync(draft, { recursive: true, force: true });
  await (await PGlite.create(draft)).close();
  renameSync(draft, dataFolder);
}

export async function openEmbedded(folder: string): Promise<Embedded> {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, ".gitignore"), "*\n");
  const unlock = lockFolder(folder);
  const dataFolder = join(folder, "pglite");
  if (!existsSync(dataFolder)) await initialise(dataFolder);
  const instance = await PGlite.create(dataFolder);

  const sql: Sql = {
    query: async <Row>(text: string, params?: unknown[]) => (await instance.query<Row>(text, params)).rows,
    async copy(table, rows) {
      await instance.query(`COPY ${table} FROM '/dev/blob'`, [], { blob: new Blob([rows]) });
    },
  };

  // There is one connection, so a reader would otherwise see the middle of a transaction.
  const mutex = new Mutex();
  const query: Sql["query"] = (text, params) => mutex.runExclusive(() => sql.query(text, params));

  return {
    kind: "embedded",
    instance,
    query,
    readers(timeoutMs) {
      // PGlite cannot cancel a statement, so the limit ends the queue behind a slow one instead.
      function readTogether<T>(work: (read: Sql["query"]) => Promise<T>): Promise<T> {
        const deadline = Date.now() + timeoutMs;
        return mutex.runExclusive(async () => {
          await setImmediate();
          if (Date.now() > deadline)
            throw Object.assign(new Error("The read timed out."), { code: QUERY_CANCELED });
          return work(sql.query);
        });
      }
      return { readTogether, read: (text, params) => readTogether((read) => read(text, params)) };
    },
    transaction: (work) =>
      mutex.runExclusive(async () => {
        // PGlite never waits for I/O, so a run of transactions would leave HTTP and signals unanswered.
        await setImmediate();
        await sql.query("BEGIN");
        try {
          const result = await work(sql);
          await sql.query("COMMIT");
          return result;
        } catch (error) {
          await sql.query("ROLLBACK");
          throw error;
        }
      }),
    async close() {
      await mutex.acquire();
      await instance.close();
      unlock();
    },
  };
}
