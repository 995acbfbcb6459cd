import type pg from "pg";
import type { Sql } from "../../database/database.ts";
import type { Embedded } from "../../database/embedded.ts";
import { type Postgres, postgresSql } from "../../database/postgres.ts";
import type { PonderDatabase } from "./internals.ts";

type QueryBuilder = PonderDatabase["userQB"];

/** Runs statements in Ponder's open transaction, with its handling of their errors. */
export type InTransaction = (work: (sql: Sql) => Promise<void>) => Promise<void>;

/** Wraps each attempt at a transaction. It returns what to do once that attempt has been committed. */
export type Attempt = (
  inTransaction: InTransaction,
  ponderWork: () => Promise<unknown>,
) => Promise<() => void>;

/** Ponder's query builder, with `attempt` around the body of each of its transactions. */
export function aroundTransactions(
  builder: QueryBuilder,
  database: Postgres | Embedded,
  attempt: Attempt,
): QueryBuilder {
  async function transaction(...args: unknown[]): Promise<void> {
    const position = args.findIndex((arg) => typeof arg === "function");
    const ponderWork = args[position] as (tx: QueryBuilder) => Promise<unknown>;
    const body = (tx: QueryBuilder, sql: Sql): Promise<() => void> =>
      attempt(
        (work) => tx.wrap({ label: "write_batch" }, () => work(sql)),
        () => ponderWork(tx),
      );

    // Ponder opens no real transaction on the embedded database, so a crash could split a batch.
    const afterCommit =
      database.kind === "embedded"
        ? await database.transaction((sql) => body(builder, sql))
        : await (builder.transaction as (...args: unknown[]) => Promise<() => void>)(
            ...args.with(position, (tx: QueryBuilder) => body(tx, postgresSql(tx.$client as pg.PoolClient))),
          );
    afterCommit();
  }
  return Object.assign(Object.create(builder), { transaction });
}
