import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { postgresSql } from "../../src/database/postgres.ts";
import { pointViews } from "../../src/deployments/views.ts";
import { type Columns, stateTable } from "../../src/modules/table.ts";
import { createDatabase, describeWithPostgres } from "../support/postgres.ts";
import { connect } from "./fixture.ts";
import { startLoad } from "./load.ts";

async function createViews() {
  const database = await createDatabase();
  const client = await connect(database.url);
  const role = `analyst_${randomUUID().slice(0, 8)}`;
  await client.query(`CREATE ROLE ${role}`);

  /** Switches to a new schema. Each of its tables has one row, whose text columns hold the schema's name. */
  async function switchTo(schema: string, shapes: Record<string, Columns>) {
    const tables = Object.entries(shapes).map(([name, columns]) => stateTable(name, { key: {}, columns }));
    await client.query(`CREATE SCHEMA ${schema}`);
    for (const { name, columns } of tables) {
      const values = columns.map(
        ({ name, kind }) => `${kind === "text" ? `'${schema}'::text` : 1} AS ${name}`,
      );
      await client.query(`CREATE TABLE ${schema}.${name} AS SELECT ${values}`);
    }
    await client.query("BEGIN");
    // After an error, COMMIT rolls back.
    await pointViews(postgresSql(client), schema, tables).finally(() => client.query("COMMIT"));
  }

  const readAs = async (text: string) => {
    await client.query(`SET ROLE ${role}`);
    return (await client.query(text).finally(() => client.query("RESET ROLE"))).rows;
  };
  return { ...database, role, switchTo, readAs };
}

describeWithPostgres("the stable views", () => {
  test("gain a column from the middle of a table at their end, and keep grants and a user's view", async () => {
    const { query, role, switchTo, readAs } = await createViews();
    await switchTo("one", { pot: { a: "text", c: "text" } });
    await query(`GRANT USAGE ON SCHEMA tidemark TO ${role}; GRANT SELECT ON tidemark.pot TO ${role};
      CREATE VIEW mine AS SELECT c FROM tidemark.pot`);

    await switchTo("two", { pot: { a: "text", b: "text", c: "text" } });
    const [row] = await readAs("TABLE tidemark.pot");
    expect(Object.keys(row)).toEqual(["chain_id", "a", "c", "b"]);
    expect(await query("TABLE mine")).toEqual([{ c: "two" }]);
  });

  test.each<[string, Columns]>([
    ["goes", { a: "text" }],
    ["changes its type", { a: "text", b: "int" }],
  ])("keep table and column grants when a column %s", async (_, columns) => {
    const { query, role, switchTo, readAs } = await createViews();
    await switchTo("one", { pot: { a: "text", b: "text" }, pan: { a: "text", b: "text" } });
    await query(`GRANT USAGE ON SCHEMA tidemark TO ${role};
      GRANT SELECT ON tidemark.pot TO ${role} WITH GRANT OPTION; GRANT SELECT (a, b) ON tidemark.pan TO ${role}`);

    await switchTo("two", { pot: columns, pan: columns });
    expect(await readAs("SELECT pot.chain_id, pan.a FROM tidemark.pot, tidemark.pan")).toEqual([
      { chain_id: 1, a: "two" },
    ]);
    expect(
      await readAs("SELECT has_table_privilege('tidemark.pot', 'SELECT WITH GRANT OPTION') AS may"),
    ).toEqual([{ may: true }]);
    await expect(readAs("SELECT chain_id FROM tidemark.pan")).rejects.toThrow("permission denied");
  });

  test("switch under joins that lock them in opposite orders, and fail none", async () => {
    const { url, switchTo } = await createViews();
    const shapes = { pot: {}, lid: {}, pan: {} };
    await switchTo("s0", shapes);
    async function joining(views: string) {
      const client = await connect(url);
      return async () => (await client.query(`SELECT pg_sleep(0.003) FROM ${views}`)).rows.length;
    }
    const load = startLoad({
      forwards: await joining("tidemark.pot, tidemark.pan"),
      backwards: await joining("tidemark.pan, tidemark.pot"),
    });
    const outcomes = [];
    for (let i = 1; i <= 10; i++)
      outcomes.push(await switchTo(`s${i}`, shapes).then(() => "switched", String));
    expect(await load.stop()).toEqual([]);
    // A deployment tries again each second, so one that misses now and then is fine.
    expect(outcomes.filter((outcome) => outcome === "switched").length).toBeGreaterThan(5);
  });

  test("lose the view of a table that is gone, but not a user's view in their schema", async () => {
    const { query, switchTo } = await createViews();
    await switchTo("one", { pot: { a: "text" }, pan: { a: "text" } });
    await query("CREATE VIEW tidemark.mine AS SELECT a FROM tidemark.pot");
    await switchTo("two", { pot: { a: "text" } });
    expect(await query("SELECT viewname FROM pg_views WHERE schemaname = 'tidemark' ORDER BY 1")).toEqual([
      { viewname: "mine" },
      { viewname: "pot" },
    ]);
  });

  test("never overwrite a user's view that has the name of a new table", async () => {
    const { query, switchTo } = await createViews();
    await switchTo("one", { pot: { a: "text" } });
    await query("CREATE VIEW tidemark.pan AS SELECT 'mine' AS owner");
    await expect(switchTo("two", { pot: { a: "text" }, pan: { a: "text" } })).rejects.toThrow("pan");
    expect(await query("SELECT owner, a FROM tidemark.pan, tidemark.pot")).toEqual([
      { owner: "mine", a: "one" },
    ]);
  });
});
