import { expect, test } from "vitest";
import { postgresSql } from "../../src/database/postgres.ts";
import { lockRegistry } from "../../src/deployments/registry.ts";
import { createDatabase, describeWithPostgres } from "../support/postgres.ts";
import { connect } from "./fixture.ts";

describeWithPostgres("the registry's lock", () => {
  test("is taken from a holder that has frozen", async () => {
    const { url } = await createDatabase();
    const [frozen, next] = [await connect(url), await connect(url)];
    const errors: string[] = [];
    frozen.on("error", ({ message }) => errors.push(message));
    await frozen.query("BEGIN");
    await lockRegistry(postgresSql(frozen));

    await lockRegistry(postgresSql(next));
    await expect.poll(() => errors[0]).toContain("idle-in-transaction");
  });
});
