import { expect, test } from "vitest";
import { checkDatabase } from "../../src/doctor/database.ts";
import { freePort } from "../support/net.ts";
import { createDatabase, describeWithPostgres } from "../support/postgres.ts";

const examine = async (url: string) =>
  (await checkDatabase(url, Date.now() + 20_000)).map(({ level, message }) => `${level} ${message}`);

test("a server that is down fails, and is not named", async () => {
  const [finding] = await examine(`postgres://me:hunter2-hunter2@127.0.0.1:${await freePort()}/db`);
  expect(finding).toMatch(/^fail Cannot connect to DATABASE_URL: .*ECONNREFUSED/);
  expect(finding).not.toMatch(/127\.0\.0\.1|hunter2/);
});

describeWithPostgres("Postgres", () => {
  test("a good database passes, and is left as it was", async () => {
    const { url, query } = await createDatabase();
    const contents = () =>
      query("SELECT (SELECT count(*) FROM pg_class) AS tables, count(*) FROM pg_namespace");
    const before = await contents();
    expect(await examine(url)).toEqual([expect.stringMatching(/^ok Postgres \d+\S* is writable/)]);
    expect(await contents()).toEqual(before);
  });

  test("a read-only user without the right to create schemas fails for both", async () => {
    const { url, query } = await createDatabase();
    const user = `reader_${new URL(url).pathname.slice(1)}`;
    await query(`CREATE ROLE ${user} LOGIN; ALTER ROLE ${user} SET default_transaction_read_only = on`);
    expect(await examine(url.replace("postgres@", `${user}@`))).toEqual([
      expect.stringMatching(/^fail It is read-only/),
      expect.stringMatching(/^fail The user may not create schemas/),
    ]);
  });
});
