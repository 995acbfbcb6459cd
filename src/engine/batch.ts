import type { BlockRef } from "../chains/types.ts";
import { movePosition } from "../database/bookkeeping.ts";
import { identifier, type Sql } from "../database/database.ts";
import { SQL_TYPES, toCopyField, toText } from "../database/values.ts";
import type { HistoryTable, StateTable } from "../modules/table.ts";
import { entry } from "../shared/collections.ts";
import { type Store, sum, type Values } from "./store.ts";

/** A store that holds its writes, and folds those to one state row into one. */
export type Batch = Store & {
  /** Notes that all of the block's events have been handled. `previous` is where the chain's stored position should be. */
  finishBlock(chainId: number, block: BlockRef, previous: number | undefined): void;
  readonly historyRows: number;
  /** Writes the history rows alone. Handlers may add more meanwhile. */
  flushHistory(sql: Sql): Promise<void>;
  /** Writes all that is held. */
  flush(sql: Sql): Promise<void>;
  clear(): void;
};

type Change = { chainId: number; key: Values; values: Values; isIncrement: boolean };

function upsert(
  sql: Sql,
  schema: string,
  table: StateTable,
  changes: Change[],
  isIncrement: boolean,
): Promise<unknown> {
  const target = identifier(schema, table.name);
  const lists = table.columns.map(({ field, kind }) =>
    JSON.stringify(
      changes.map(({ chainId, key, values }) => toText(kind, values[field] ?? key[field] ?? chainId)),
    ),
  );
  const columns = table.columns.map(
    ({ kind }, i) => `json_array_elements_text($${i + 1}::text::json)::${SQL_TYPES[kind]}`,
  );
  const assignments = table.columns
    .filter((column) => !table.key.includes(column))
    .map(({ name }) => identifier(name))
    .map((name) => `${name} = excluded.${name}${isIncrement ? ` + old.${name}` : ""}`);
  return sql.query(
    `INSERT INTO ${target} AS old SELECT ${columns}
     ON CONFLICT (${table.key.map(({ name }) => identifier(name))}) DO UPDATE SET ${assignments}`,
    lists,
  );
}

export function createBatch(schema: string): Batch {
  const history = new Map<HistoryTable, string[]>();
  const state = new Map<StateTable, Map<string, Change>>();
  const blocks = new Map<number, { previous: number | undefined; last: BlockRef }>();
  let historyRows = 0;

  function change(table: StateTable, next: Change): void {
    const changes = entry(state, table, () => new Map<string, Change>());
    let id = String(next.chainId);
    // Postgres text cannot hold NUL, so it cannot be part of a key.
    for (const field in table.identity) id += `\0${next.key[field]}`;
    const earlier = next.isIncrement && changes.get(id);
    if (earlier) earlier.values = sum(earlier.values, next.values);
    else changes.set(id, next);
  }

  async function flushHistory(sql: Sql): Promise<void> {
    const taken = [...history];
    history.clear();
    historyRows = 0;
    for (const [table, lines] of taken)
      await sql.copy(identifier(schema, table.name), `${lines.join("\n")}\n`);
  }

  function clear(): void {
    for (const held of [history, state, blocks]) held.clear();
    historyRows = 0;
  }

  return {
    insert(table, common, own) {
      const fields = table.columns.map(({ field, kind }) => toCopyField(kind, common[field] ?? own[field]));
      entry(history, table, () => []).push(fields.join("\t"));
      historyRows++;
    },
    set: (table, chainId, key, values) => change(table, { chainId, key, values, isIncrement: false }),
    add: (table, chainId, key, values) => change(table, { chainId, key, values, isIncrement: true }),

    finishBlock(chainId, block, previous) {
      entry(blocks, chainId, () => ({ previous, last: block })).last = block;
    },

    get historyRows() {
      return historyRows;
    },
    flushHistory,
    clear,

    async flush(sql) {
      for (const [chainId, { previous, last }] of blocks)
        await movePosition(sql, schema, chainId, previous, last);
      await flushHistory(sql);
      for (const [table, changes] of state) {
        for (const isIncrement of [false, true]) {
          const alike = [...changes.values()].filter((change) => change.isIncrement === isIncrement);
          if (alike.length > 0) await upsert(sql, schema, table, alike, isIncrement);
        }
      }
      clear();
    },
  };
}
