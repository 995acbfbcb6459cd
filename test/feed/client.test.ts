import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { createClient, TidemarkError } from "../../src/client/index.js";
import { addressOf, transfer } from "../support/mock-chain.ts";
import { describeWithPostgres } from "../support/postgres.ts";
import { REPOSITORY, runNode } from "../support/tidemark.ts";
import { createWorld } from "./fixture.ts";

test("the client imports nothing", () => {
  const code = readFileSync(`${REPOSITORY}src/client/index.js`, "utf8").replaceAll(
    /\/\*[\s\S]*?\*\/|\/\/.*/g,
    "",
  );
  expect(code).not.toMatch(/\b(import|require)\b/);
});

describeWithPostgres("the client", () => {
  test("reads tables, and throws a refusal instead of retrying it", async () => {
    const { deploy } = await createWorld(1200);
    const { url } = await deploy({ env: { API_KEYS: "key" } });
    const client = createClient({ url, apiKey: "key" });
    const blocks = [];
    for await (const row of client.rows("erc20_transfer", {
      logIndex: 2,
      to_in: [addressOf(2), addressOf(3)],
    }))
      blocks.push(row.blockNumber);
    expect(blocks).toEqual(Array.from({ length: 1200 }, (_, i) => i + 1));

    await expect(createClient({ url }).follow().next()).rejects.toMatchObject({
      status: 401,
      code: "unauthorized",
    });
    await expect(client.follow({ cursor: "x" }).next()).rejects.toThrow(TidemarkError);
  });

  test("the example consumer runs on plain Node and follows the chain", async () => {
    const { main, deploy } = await createWorld(20);
    const { url } = await deploy();
    const example = runNode(["examples/consumer.js"], REPOSITORY, { TIDEMARK_URL: url });
    await expect.poll(example.output).toContain("The largest is");
    main.mine([transfer("mint", "whale", 10n ** 30n)]);
    await expect
      .poll(example.output)
      .toMatch(new RegExp(`The largest is ${10n ** 30n}, of .*${addressOf("whale")}`));
  });
});
