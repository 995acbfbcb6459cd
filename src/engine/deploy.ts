import { setTimeout as sleep } from "node:timers/promises";
import { readRepairs } from "../backfill/repairs.ts";
import { DeepReorgError, OtherNetworkError } from "../chains/evm/identity.ts";
import type { AnyDatabase } from "../database/open.ts";
import { claimSchema, countRepairs } from "../deployments/claim.ts";
import type { Deployment } from "../deployments/plan.ts";
import { prune } from "../deployments/prune.ts";
import { setUpDatabase } from "../deployments/registry.ts";
import {
  DATABASE_PROBLEM,
  HEARTBEAT_MS,
  OUTAGE_AFTER_MS,
  type Report,
  type Service,
} from "../deployments/service.ts";
import { claimViews, type Standing } from "../deployments/switch.ts";
import type { Project } from "../modules/project.ts";
import { log } from "../shared/log.ts";
import { createEngine } from "./engine.ts";
import { reportChain } from "./progress.ts";

/** A deployment that this process writes. */
export type Running = Service & {
  /** Resolves when it has caught up and has settled who holds the views. */
  ready: Promise<void>;
  /** Resolves when it must be stopped and started afresh, as after a repair. Rejects when it has failed. */
  outdated: Promise<void>;
  stop(): Promise<void>;
};

/** Heartbeats in a row after which another deployment's silence is its own, and not an outage's. */
const STEADY_BEATS = 5;

export async function deploy(
  project: Project,
  database: AnyDatabase,
  deployment: Deployment,
): Promise<Running> {
  const { schema, mode } = deployment;
  await setUpDatabase(database);
  const claim = await claimSchema(database, project, deployment);
  const engine = createEngine(project, database, deployment, claim);
  let standing: Standing | undefined;
  let [isReady, isStopped] = [false, false];
  let [beatAt, steadyBeats] = [Date.now(), 0];

  // A long statement on the embedded database also delays the heartbeat.
  const isCutOff = (): boolean => database.kind === "postgres" && Date.now() - beatAt > OUTAGE_AFTER_MS;

  function report(): Report {
    const blockage =
      standing?.views === "blocked" ? `the stable views were not switched: ${standing.reason}` : null;
    return {
      isReady: isReady && !isCutOff(),
      holdsViews: standing?.views === "switched" || standing?.views === "held",
      problem: isCutOff() ? DATABASE_PROBLEM : blockage,
      chains: engine.progress.map(reportChain),
    };
  }

  async function beatUntilRepaired(): Promise<void> {
    for (; !isStopped; await sleep(HEARTBEAT_MS)) {
      await claim.lease.beat(report());
      steadyBeats = isCutOff() ? 0 : steadyBeats + 1;
      beatAt = Date.now();
      const repairs = await readRepairs(
        database.query,
        project.chains.map(({ id }) => id),
      );
      if (repairs.length > countRepairs(claim.catalogue)) return;
    }
  }

  /** Goes on for good, because the views can be due again after a rollback or another deployment's death. */
  async function contendForViews(onReady: () => void): Promise<void> {
    for (; !isStopped; await sleep(HEARTBEAT_MS)) {
      if (isReady && report().chains.some(({ stale }) => stale)) continue;
      const before = JSON.stringify(standing);
      standing = await claimViews(database, schema, claim, steadyBeats >= STEADY_BEATS);
      if (standing.views !== "blocked") onReady();
      if (JSON.stringify(standing) === before) continue;
      if (standing.views === "blocked") log.error(`The stable views were not switched: ${standing.reason}`);
      if (standing.views === "outranked") log.info("A newer deployment holds the stable views");
      if (standing.views !== "switched") continue;
      log.info(`The stable views now point at schema ${schema}`);
      await prune(database);
    }
  }

  let markReady = (): void => {};
  const ready = new Promise<void>((resolve) => (markReady = resolve));
  const onReady = (): void => {
    isReady = true;
    markReady();
  };

  const outdated = new Promise<void>((resolve, reject) => {
    async function fail(error: unknown): Promise<void> {
      const isOtherHistory = error instanceof OtherNetworkError || error instanceof DeepReorgError;
      if (mode !== "dev" || !isOtherHistory) return reject(error);
      if (!(await engine.clearCache())) return reject(error);
      log.warn("The chain is not the one that was cached, so the cache was cleared");
      resolve();
    }
    beatUntilRepaired().then(resolve, reject);
    engine.failure.catch(fail);
    // A development run must not take the views from a real deployment in the same database.
    engine.caughtUp.then(() => (mode === "start" ? contendForViews(onReady) : onReady())).catch(reject);
  });

  return {
    schema,
    catalogue: claim.catalogue,
    commits: engine.commits,
    report,
    ready,
    outdated,
    async stop() {
      isStopped = true;
      await engine.stop();
      await claim.lease.release();
    },
  };
}
