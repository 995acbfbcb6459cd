import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { OTHER, traffic } from "../feed/fixture.ts";
import { Consumer } from "../support/consumer.ts";
import { createFolder } from "../support/folder.ts";
import { describeWithPostgres } from "../support/postgres.ts";
import { startTidemark } from "../support/tidemark.ts";
import { connect, createStage, readiness, type Stage, token, untilLogged } from "./fixture.ts";

async function startReplica({ database }: Stage, ...args: string[]) {
  const role = `tidemark_reader_${randomUUID().slice(0, 8)}`;
  await database.query(`CREATE ROLE ${role} LOGIN PASSWORD 'only-reads'; GRANT pg_read_all_data TO ${role};`);
  const DATABASE_URL = database.url.replace("postgres@", `${role}:only-reads@`);
  return startTidemark(createFolder(), { DATABASE_URL }, ["serve", ...args]);
}

describeWithPostgres("a replica under a read-only role", () => {
  test("waits for a deployment, wakes its consumers, follows a switch and shows a stopped writer", async () => {
    const stage = await createStage();
    const { main, deploy, expectExactRows } = stage;
    const replica = await startReplica(stage);
    await untilLogged(replica, "Waiting: no deployment is active yet");
    expect(await readiness(replica)).toBe(503);
    expect((await replica.json("/v1/feed")).error.code).toBe("starting");

    await deploy("first");
    await replica.ready();
    await expectExactRows(replica);
    const health = () => replica.json("/v1/health");
    await expect.poll(health).toMatchObject({ status: "ok", deployment: { schema: "first" } });

    const consumer = new Consumer();
    await consumer.drain(replica);
    const stream = (await replica.request(`/v1/feed/stream?cursor=${consumer.cursor}`))
      .body as ReadableStream;
    const streamed: string[] = [];
    const streaming = stream
      .pipeThrough(new TextDecoderStream())
      .pipeTo(new WritableStream({ write: (text) => void streamed.push(text) }));
    const polling = consumer.step(replica, "wait=60");
    main.mineMany(1, traffic);
    // Unwoken, the stream would read again after 25 s and the poll after 60 s.
    await expect.poll(() => streamed.join(""), { timeout: 10_000 }).toContain('"blockNumber":61');
    await expect.poll(() => consumer.events.length, { timeout: 10_000 }).toBe(122);
    await polling;

    const second = await deploy("second", { sources: { token, other: { ...token, address: OTHER } } });
    await expect.poll(health).toMatchObject({ status: "ok", deployment: { schema: "second" } });
    await streaming;
    expect(await consumer.drain(replica)).toHaveLength(61);

    await second.stop();
    await stage.ageHeartbeat("second", "15 s");
    await expect
      .poll(health)
      .toMatchObject({ status: "degraded", problem: "the deployment's writer has stopped" });
    expect(await readiness(replica)).toBe(200);
    expect(await replica.stop()).toBe(0);
  });

  test("does not show fewer rows when the old deployment has moved on since the switch", async () => {
    const stage = await createStage();
    const { main, deploy, database } = stage;
    await deploy("first");
    const [replica, pinned] = await Promise.all([
      startReplica(stage),
      startReplica(stage, "--schema", "first"),
    ]);
    await Promise.all([replica.ready(), pinned.ready()]);
    const count = async () => (await replica.rows("erc20_transfer")).length;

    // A replica that cannot read the new deployment goes on with the old, as one does that has not heard yet.
    const second = await stage.launch("second", { behaviour: { lag: 1 } });
    await second.indexed("main", 59);
    replica.child.kill("SIGSTOP");
    second.origin.behaviour.lag = 0;
    await second.ready().finally(() => {
      second.origin.behaviour.lag = 1;
    });
    const blocker = await connect(database.url);
    await blocker.query("BEGIN; LOCK TABLE second._position");
    replica.child.kill("SIGCONT");
    main.mineMany(1, traffic);
    await expect.poll(count).toBe(122);

    await blocker.query("COMMIT");
    const catchingUp = setTimeout(() => (second.origin.behaviour.lag = 0), 300);
    while (!replica.output().includes("Serving schema second")) expect(await count()).toBe(122);
    expect(await count()).toBe(122);
    clearTimeout(catchingUp);
    await expect
      .poll(async () => (await pinned.json("/v1/health")).deployment)
      .toEqual({ schema: "first", holds_views: false });
  });
});
