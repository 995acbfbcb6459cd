import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium } from "playwright-core";
import { beforeAll, expect, test } from "vitest";
import { deployMarket } from "../../demo/market.ts";
import { declare, startChain } from "../anvil/support/chain.ts";
import { MARKET_ABIS, marketSources } from "../anvil/support/market.ts";
import { cleanUp } from "../support/cleanup.ts";
import { createFolder } from "../support/folder.ts";
import { describeWith } from "../support/needs.ts";
import { startTidemark, type Tidemark } from "../support/tidemark.ts";

const KEY = "explorer-key";
const MARKUP = "<img src=x onerror=alert(1)>";

const executablePath = (process.env.PATH ?? "")
  .split(delimiter)
  .map((folder) => join(folder, "chromium"))
  .find((path) => existsSync(path));

const describeWithChromium = describeWith(
  executablePath !== undefined,
  "put chromium on the PATH (Debian: apt-get install chromium)",
);

describeWithChromium("the explorer", () => {
  let tidemark: Tidemark;
  let browser: Browser;

  beforeAll(async () => {
    const chain = await startChain();
    const market = await deployMarket(chain);
    await market.createPool(MARKUP);
    const folder = createFolder({ ...MARKET_ABIS, "indexer.yaml": declare(chain, marketSources(market)) });
    tidemark = await startTidemark(folder, { API_KEYS: KEY, HOST: "127.0.0.1" });
    browser = await chromium.launch({
      executablePath,
      args: [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-quic",
        "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      ],
    });
    cleanUp(() => browser.close());
    await tidemark.ready();
  });

  async function open() {
    const page = await browser.newPage();
    cleanUp(() => page.close());
    const requests: string[] = [];
    const consoleLines: string[] = [];
    page.on("request", (request) => requests.push(request.url()));
    page.on("console", (message) => consoleLines.push(message.text()));
    await page.goto(`${tidemark.url}/explorer`);

    return {
      page,
      requests,
      consoleLines,
      notice: () => page.locator("#notice").textContent(),
      tables: () => page.locator("nav summary").allTextContents(),
      result: async () => JSON.parse((await page.locator("#result").textContent()) || "{}"),
      async connect(key: string) {
        await page.getByLabel("API key").fill(key);
        await page.getByRole("button", { name: "Connect" }).click();
      },
    };
  }

  async function openWithKey() {
    const explorer = await open();
    await explorer.connect(KEY);
    await expect.poll(explorer.result).toHaveProperty("data.erc20Transfers.items.length", 5);
    return explorer;
  }

  test("asks for a key, refuses a wrong one, and lists the tables for the right one", async () => {
    const { connect, notice, tables } = await open();
    await expect.poll(notice).toBe("Enter an API key to begin.");

    await connect("wrong");
    await expect.poll(notice).toBe("That key was not accepted.");
    expect(await tables()).toEqual([]);

    await connect(KEY);
    await expect
      .poll(tables)
      .toEqual([
        ...["erc20Transfers", "erc20Approvals", "erc20Balances", "erc20Allowances"],
        ...["factoryPoolCreateds", "poolOpeneds", "poolSwaps", "poolSyncs"],
      ]);
    expect(await notice()).toBe("");
  });

  test("runs a query with variables, and shows what is wrong with either", async () => {
    const { page, notice, result } = await openWithKey();
    async function run(query: string, variables: string) {
      await page.getByLabel("Query").fill(query);
      await page.getByLabel("Variables").fill(variables);
      await page.getByRole("button", { name: "Run" }).click();
    }

    await run("query ($n: Int) { erc20Transfers(limit: $n) { items { blockNumber } } }", '{"n": 2}');
    await expect
      .poll(result)
      .toEqual({ data: { erc20Transfers: { items: [{ blockNumber: 3 }, { blockNumber: 4 }] } } });

    await run("{ nothing }", "");
    await expect.poll(result).toHaveProperty("errors.0.message", expect.stringContaining('"nothing"'));
    await run("{ __typename }", "{n");
    await expect.poll(notice).toContain("The variables are not JSON");
  });

  test("shows markup from the chain as text", async () => {
    const { page, result } = await openWithKey();
    await page.locator("summary", { hasText: "poolOpeneds" }).click();
    await expect.poll(result).toHaveProperty("data.poolOpeneds.items.0.name", MARKUP);
    expect(await page.locator("img").count()).toBe(0);
  });

  test("asks only its own origin, and keeps the key out of URLs", async () => {
    const { requests, consoleLines } = await openWithKey();
    const paths = ["/explorer", "/explorer.css", "/explorer.js", "/graphql"];
    expect(new Set(requests)).toEqual(new Set(paths.map((path) => tidemark.url + path)));
    // A request that the page's own policy blocks is never made, but it is logged.
    expect(consoleLines.filter((line) => line.includes("Content Security Policy"))).toEqual([]);
  });
});
