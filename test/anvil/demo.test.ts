import { execFile } from "node:child_process";
import { readdirSync } from "node:fs";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { createFolder } from "../support/folder.ts";
import { freePort } from "../support/net.ts";
import { clientOf, REPOSITORY, runNode } from "../support/tidemark.ts";

const demoFolders = (folder: string) =>
  readdirSync(folder).filter((name) => name.startsWith("tidemark-demo"));

async function startDemo(port: number) {
  const temporary = createFolder();
  // No server is behind this DATABASE_URL, so a demo that used it would fail.
  const DATABASE_URL = `postgres://127.0.0.1:${await freePort()}/ignored`;
  const env = { PORT: String(port), TMPDIR: temporary, DATABASE_URL };
  return { ...clientOf(runNode(["--import", "tsx", "demo/run.ts"], REPOSITORY, env), env), temporary };
}

test("the demo serves growing data at the URLs that it prints, and leaves nothing behind", async () => {
  const demo = await startDemo(await freePort());
  await demo.until("printed its guide", async () => demo.output().includes("Ctrl-C"));
  const printed = (label: string) => new RegExp(`^  ${label} +(.+)$`, "m").exec(demo.output())?.[1] ?? "";

  expect(printed("GraphQL")).toBe(`${demo.url}/graphql`);
  expect(await (await fetch(printed("Explorer"))).text()).toContain("<title>Tidemark explorer</title>");
  expect(await (await fetch(printed("Health"))).json()).toMatchObject({ status: "ok" });
  expect(await (await fetch(printed("REST"))).json()).toHaveProperty("items.length", 3);

  async function runPrintedQuery() {
    const { stdout } = await promisify(execFile)("sh", ["-c", `curl --noproxy '*' ${printed("curl")}`]);
    return JSON.parse(stdout).data.erc20Transfers;
  }
  const { items, totalCount } = await runPrintedQuery();
  expect(items).toHaveLength(3);
  await expect.poll(async () => (await runPrintedQuery()).totalCount).toBeGreaterThan(totalCount + 2);
  expect(demoFolders(demo.temporary)).toHaveLength(1);

  // Only the demo gets the signal. Its children share its stderr, so this also waits for their end.
  expect(await demo.stop("SIGINT")).toBe(0);
  for (const url of [demo.url, printed("anvil")])
    await expect(fetch(url)).rejects.toMatchObject({ cause: { code: "ECONNREFUSED" } });
  expect(demoFolders(demo.temporary)).toEqual([]);
});

test("the demo ends, and cleans up, when Tidemark cannot start", async () => {
  const demo = await startDemo(70_000);
  expect(await demo.exited).toBe(1);
  expect(demo.output()).toContain("PORT=70000 is not a port");
  expect(demoFolders(demo.temporary)).toEqual([]);
});
