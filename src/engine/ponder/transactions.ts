import type pg from "pg";
import type { Sql } from "../../database/database.ts";
import type { AnyDatabase } from "../../database/open.ts";
import { throughOutages } from "../../database/outage.ts";
import { postgresSql } from "../../database/postgres.ts";
import { UserError } from "../../shared/errors.ts";
import type { PonderDatabase } from "./internals.ts";

type QueryBuilder = PonderDatabase["userQB"];

/** Runs statements in Ponder's open transaction, with its handling of their errors. */
export type InTransaction = <T>(work: (sql: Sql) => Promise<T>) => Promise<T>;

/** Wraps each attempt at a transaction. It returns what to do once that attempt has been committed. */
export type Attempt = (
  inTransaction: InTransaction,
  ponderWork: () => Promise<unknown>,
) => Promise<() => void>;

export type Guards = { fence(sql: Sql): Promise<void>; attempt: Attempt };

/** Ponder's query builder, with each transaction fenced, wrapped in `attempt`, and repeated through any outage. */
export function guardTransactions(
  builder: QueryBuilder,
  database: AnyDatabase,
  { fence, attempt }: Guards,
  finalError: (error: UserError) => Error,
): QueryBuilder {
  async function transaction(...args: unknown[]): Promise<void> {
    const position = args.findIndex((arg) => typeof arg === "function");
    const ponderWork = args[position] as (tx: QueryBuilder) => Promise<unknown>;
    let refusal: UserError | undefined;

    async function body(tx: QueryBuilder, sql: Sql): Promise<() => void> {
      const inTransaction: InTransaction = async <T>(work: (sql: Sql) => Promise<T>) =>
        (await tx.wrap({ label: "write_batch" }, () =>
          work(sql).catch((error) => {
            if (!(error instanceof UserError)) throw error;
            // Ponder would otherwise try it again for a minute.
            refusal = error;
            throw finalError(error);
          }),
        )) as T;
      await inTransaction(fence);
      return attempt(inTransaction, () => ponderWork(tx));
    }

    const onPostgres = (): Promise<() => void> =>
      (builder.transaction as (...args: unknown[]) => Promise<() => void>)(
        ...args.with(position, (tx: QueryBuilder) => body(tx, postgresSql(tx.$client as pg.PoolClient))),
      );
    // Ponder opens no real transaction on the embedded database, so a crash could split a batch.
    const committed =
      database.kind === "embedded"
        ? database.transaction((sql) => body(builder, sql))
        : throughOutages(onPostgres);
    (await committed.catch((error) => Promise.reject(refusal ?? error)))();
  }

  const wrap = (...args: Parameters<QueryBuilder["wrap"]>): Promise<unknown> =>
    throughOutages(async () => builder.wrap(...args));
  return Object.assign(Object.create(builder), { transaction, wrap });
}
