import { once } from "node:events";
import { get } from "node:http";
import { expect, test } from "vitest";
import { cleanUp } from "../support/cleanup.ts";
import { Consumer, itemsOf } from "../support/consumer.ts";
import { TOKEN, transfer } from "../support/mock-chain.ts";
import { describeWithPostgres } from "../support/postgres.ts";
import type { Tidemark } from "../support/tidemark.ts";
import { createWorld, traffic } from "./fixture.ts";

async function subscribe(tidemark: Tidemark, query = "", headers = {}) {
  const request = get(`${tidemark.url}/v1/feed/stream?${query}`, { headers, agent: false });
  cleanUp(() => request.destroy());
  const [response] = await once(request, "response");
  let text = "";
  response
    .setEncoding("utf8")
    .on("data", (chunk: string) => (text += chunk))
    .on("error", () => {});
  const frames = () =>
    text
      .split("\n\n")
      .slice(0, -1)
      .map((frame) => ({ id: /^id: (.*)/m.exec(frame)?.[1], data: /^data: (.*)/m.exec(frame)?.[1] }));
  return {
    response,
    frames,
    text: () => text,
    items: () => frames().flatMap(({ data }) => (data ? [JSON.parse(data)] : [])),
  };
}

const readsOf = async (tidemark: Tidemark) =>
  Number(/^tidemark_feed_reads_total (\d+)/m.exec(await (await tidemark.request("/metrics")).text())?.[1]);

describeWithPostgres("the stream", () => {
  test("gives history and then live events, undo included, and resumes after any message", async () => {
    const { main, deploy, logsOf } = await createWorld(20);
    const tidemark = await deploy();
    const stream = await subscribe(tidemark);
    expect(stream.response.headers).toMatchObject({
      "content-type": "text/event-stream",
      "cache-control": "no-store, no-transform",
      "x-accel-buffering": "no",
    });
    await expect.poll(stream.items).toEqual(itemsOf(main, logsOf(TOKEN)));

    main.rewindTo(18);
    main.mineMany(4, traffic);
    const eventsOf = (...lists: unknown[][]) => {
      const consumer = new Consumer();
      consumer.apply(lists.flat() as never);
      return consumer.events;
    };
    const canonical = itemsOf(main, logsOf(TOKEN));
    await expect.poll(() => eventsOf(stream.items())).toEqual(canonical);

    const messages = stream.frames().filter(({ data }) => data);
    for (const [index, { id }] of messages.entries()) {
      // The header wins over the cursor in the URL, which a browser repeats when it reconnects.
      const resumed = await subscribe(tidemark, "cursor=now", { "last-event-id": id });
      await expect
        .poll(() => eventsOf(stream.items().slice(0, index + 1), resumed.items()), { interval: 5 })
        .toEqual(canonical);
    }
  });

  test("resumes in the middle of a snapshot's rows", async () => {
    const tidemark = await (await createWorld(20)).deploy();
    const rows = await tidemark.rows("erc20_balance");
    const rowsOf = ({ items }: { items(): { data?: object }[] }) => items().flatMap(({ data }) => data ?? []);
    const whole = await subscribe(tidemark, "snapshot=erc20_balance");
    await expect.poll(() => rowsOf(whole)).toEqual(rows);
    const rest = await subscribe(tidemark, "snapshot=erc20_balance", {
      "last-event-id": whole.frames()[10].id,
    });
    await expect.poll(() => rowsOf(rest)).toEqual(rows.slice(10));
  });

  test("from now sends an id at once, so that nothing is lost before the first event", async () => {
    const { main, deploy, logsOf } = await createWorld(20);
    const tidemark = await deploy();
    const first = await subscribe(tidemark, "cursor=now");
    await expect.poll(first.frames).toEqual([{ id: expect.any(String), data: undefined }]);
    const [{ id }] = first.frames();
    first.response.destroy();
    await tidemark.indexed("main", main.mine(traffic(1)));
    await expect
      .poll((await subscribe(tidemark, "cursor=now", { "last-event-id": id })).items)
      .toEqual(itemsOf(main, logsOf(TOKEN, 21)));
    expect((await tidemark.request("/v1/feed/stream", { headers: { "last-event-id": "x" } })).status).toBe(
      400,
    );
  });

  test("subscribers at the head share their reads, are kept alive, and do not hold up a shutdown", async () => {
    const { main, deploy } = await createWorld(20);
    const tidemark = await deploy();
    const streams = await Promise.all(Array.from({ length: 100 }, () => subscribe(tidemark, "cursor=now")));
    const before = await readsOf(tidemark);
    for (let block = 1; block <= 5; block++) {
      main.mineMany(1, traffic);
      await expect
        .poll(() => new Set(streams.map(({ items }) => items().length)))
        .toEqual(new Set([block * 2]));
    }
    expect((await readsOf(tidemark)) - before).toBeLessThanOrEqual(12);

    const keepalives = () => streams[0].text().split(":keepalive\n").length - 1;
    await expect.poll(keepalives, { timeout: 27_000 }).toBe(2);
    const ended = once(streams[0].response, "end");
    expect(await tidemark.stop()).toBe(0);
    await ended;
  });

  test("a reader that stops reading is paused, and loses nothing", async () => {
    const { main, deploy } = await createWorld(0);
    main.mineMany(600, () => Array(100).fill(transfer(1, 2, 3n)));
    const tidemark = await deploy();
    const slow = await subscribe(tidemark);
    slow.response.pause();
    // A second reader takes all 120 pages meanwhile, so the first has had time for as many.
    const fast = await subscribe(tidemark, "kind=erc20.transfer");
    const count = ({ text }: typeof fast) => text().split("\ndata: ").length - 1;
    await expect.poll(() => count(fast), { interval: 300 }).toBe(60_000);
    expect(await readsOf(tidemark)).toBeLessThan(120 + 60);
    slow.response.resume();
    await expect.poll(() => count(slow), { interval: 300 }).toBe(60_000);
  });
});
