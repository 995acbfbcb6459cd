import { beforeAll, expect, test } from "vitest";
import { cleanUp } from "../support/cleanup.ts";
import { createRig, createService, describeWithServers, LEASE, type Service } from "./fixture.ts";

describeWithServers("two pumps", () => {
  let service: Service;
  beforeAll(async () => {
    service = await createService();
  });

  async function startPair() {
    const rig = await createRig(service);
    const leader = rig.startPump();
    await rig.complete();
    const standby = rig.startPump();
    await standby.says("Standing by");
    return { ...rig, leader, standby };
  }

  test("the standby takes over from a killed leader, and a reader carries on", async () => {
    const { leader, mine, complete, startReader } = await startPair();
    const reader = startReader();
    await reader.holds();
    mine();
    const killedAt = Date.now();
    await leader.stop("SIGKILL");
    mine();
    await complete();
    expect(Date.now() - killedAt).toBeLessThan(10_000);
    await reader.holds();
    expect(reader.restarts()).toBe(0);
  });

  test("a leader paused past its lease writes nothing when it resumes", async () => {
    const { leader, standby, mine, complete, entries } = await startPair();
    const pausedAt = Date.now();
    leader.child.kill("SIGSTOP");
    cleanUp(() => leader.child.kill("SIGCONT"));
    // These answer the paused leader's long poll, so it wakes with a page to write.
    mine();
    await complete();
    expect(Date.now() - pausedAt).toBeLessThan(10_000);

    const before = await entries();
    leader.child.kill("SIGCONT");
    await leader.says("Standing by");
    expect(await entries()).toEqual(before);

    await standby.stop();
    mine();
    await complete();
  });

  test("SIGTERM frees the leader's lease, and only the leader's", async () => {
    const { leader, standby, redis } = await startPair();
    const token = await redis.get(LEASE);
    expect(await standby.stop()).toBe(0);
    expect(await redis.get(LEASE)).toBe(token);
    expect(await leader.stop()).toBe(0);
    expect(await redis.get(LEASE)).toBeNull();
  });
});
