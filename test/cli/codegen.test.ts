import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { buildClientSchema, buildSchema, getIntrospectionQuery, printSchema } from "graphql";
import { maxUint256, zeroAddress } from "viem";
import { beforeAll, expect, test } from "vitest";
import { artifacts } from "../../demo/artifacts.ts";
import { Awkward, emitAwkwardEvents } from "../anvil/support/awkward.ts";
import { declare, startChain } from "../anvil/support/chain.ts";
import { createFolder, writeFiles } from "../support/folder.ts";
import { createDatabase, describeWithPostgres } from "../support/postgres.ts";
import { REPOSITORY, runCommand, runNode, startTidemark, type Tidemark } from "../support/tidemark.ts";

/** A user's program. Each annotation is checked by tsc, and each value by the test. */
const READER = `
import { eq } from "drizzle-orm";
import { drizzle } from "drizzle-orm/node-postgres";
import * as views from "./generated/schema.ts";

const db = drizzle(process.env.DATABASE_URL!);
const [transfer] = await db.select().from(views.erc20Transfer).where(eq(views.erc20Transfer.blockNumber, 3));
const [reserved] = await db.select().from(views.oddReserved);
const [nested] = await db.select().from(views.oddNested);

const values: [bigint, number, \`0x\${string}\`, string, boolean, unknown] = [
  transfer.value, transfer.blockNumber, transfer.from, reserved.argCheckpoint, reserved.argOperation, nested.pair,
];
// @ts-expect-error A column that was typed as any would pass the check above.
transfer.value satisfies string;

const counts = await Promise.all(Object.values(views).map(async (view) => (await db.select().from(view)).length));
console.log(JSON.stringify({ values: values.map((value) => [typeof value, String(value)]), counts }));
await db.$client.end();
`;

describeWithPostgres("tidemark codegen", () => {
  let folder: string;
  let env: { DATABASE_URL: string };
  let tidemark: Tidemark;

  beforeAll(async () => {
    const chain = await startChain();
    const token = await chain.deploy(artifacts.Token);
    const awkward = await chain.deploy(Awkward);
    await token.send("mint", [chain.accounts[0], maxUint256]);
    await token.send("approve", [chain.accounts[1], 1]);
    await emitAwkwardEvents(awkward);

    folder = createFolder({
      "package.json": { type: "module" },
      "Awkward.json": Awkward.abi,
      "indexer.yaml": declare(chain, {
        token: { module: "erc20", address: token.address },
        odd: { abi: "./Awkward.json", address: awkward.address },
      }),
    });
    symlinkSync(join(REPOSITORY, "node_modules"), join(folder, "node_modules"));
    env = { DATABASE_URL: (await createDatabase()).url };
    tidemark = await startTidemark(folder, env);
    const codegen = runCommand(folder, ["codegen"]);
    expect(await codegen.exited, codegen.output()).toBe(0);
    await tidemark.ready();
  });

  test("writes the GraphQL schema that is served", async () => {
    const served = buildClientSchema((await tidemark.graphql(getIntrospectionQuery())).data);
    const written = buildSchema(readFileSync(join(folder, "generated/schema.graphql"), "utf8"));
    expect(printSchema(written)).toBe(printSchema(served));
    expect(written.getQueryType()?.getFields()).toHaveProperty("erc20Transfers");
  });

  test("writes Drizzle views that type-check, and read the stable views as those types", async () => {
    const compilerOptions = {
      ...{ target: "ES2022", module: "NodeNext", types: ["node"], allowImportingTsExtensions: true },
      ...{ strict: true, noUnusedLocals: true, skipLibCheck: true, noEmit: true },
    };
    writeFiles(folder, { "reader.ts": READER, "tsconfig.json": { compilerOptions, files: ["reader.ts"] } });
    const tsc = runNode(["node_modules/typescript/bin/tsc"], folder);
    expect(await tsc.exited, tsc.output()).toBe(0);

    const reader = runNode(["--import", "tsx", "reader.ts"], folder, env);
    expect(await reader.exited, reader.output()).toBe(0);
    const { values, counts } = JSON.parse(reader.output());
    expect(values).toEqual([
      ["bigint", String(maxUint256)],
      ["number", "3"],
      ["string", zeroAddress],
      ["string", "three"],
      ["boolean", "true"],
      ["object", ",right"],
    ]);
    expect(counts).toHaveLength(15);
    expect(counts).not.toContain(0);
  });
});
