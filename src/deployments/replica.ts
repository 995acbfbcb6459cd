import { EventEmitter } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { readPositions } from "../database/bookkeeping.ts";
import type { Sql } from "../database/database.ts";
import type { Postgres } from "../database/postgres.ts";
import { type Catalogue, decodeCatalogue } from "../modules/catalogue.ts";
import { messageOf } from "../shared/errors.ts";
import { log } from "../shared/log.ts";
import { quote } from "../shared/redact.ts";
import { chainBehind, comparableChains, LEVEL_WAIT_MS } from "./level.ts";
import { CHANNEL, REGISTRY } from "./registry.ts";
import { DATABASE_PROBLEM, OUTAGE_AFTER_MS, type Report, type Service } from "./service.ts";

/** Notifications make it prompt. The poll covers a lost one, and a standby server, which has none. */
const POLL_MS = 250;
const WRITER_SILENT_SECONDS = 10;
const NO_SUCH_TABLE = "42P01";

type Row = { schema: string; version: string; report: string | null; silentSeconds: number };

type Shown = { version: string; schema: string; catalogue: Catalogue; commits: EventEmitter };

/** The old deployment goes on indexing after a switch, so the replica may have served blocks that the new one lacks. */
async function untilLevel(read: Sql["query"], old: Shown, next: Shown): Promise<void> {
  const chainIds = comparableChains(next.catalogue, old.catalogue);
  const served = await readPositions(read, old.schema);
  for (const deadline = Date.now() + LEVEL_WAIT_MS; Date.now() < deadline; await sleep(20)) {
    if (chainBehind(chainIds, await readPositions(read, next.schema), served) === undefined) return;
  }
}

/** Shows the deployment that holds the views, or `pinned`, and again each time that changes. */
export async function followDeployment(
  database: Postgres,
  pinned: string | undefined,
  site: { show(service: Service): void; holdRequests(work: () => Promise<void>): Promise<void> },
): Promise<never> {
  const { read } = database.readers(OUTAGE_AFTER_MS);
  let shown: Shown | undefined;
  let report: Report;
  let positions = "";
  let readAt = Date.now();
  let wake = new AbortController();

  const listener = database.session(async (client) => {
    client.on("notification", ({ payload }) =>
      payload === "switch" ? wake.abort() : shown?.commits.emit("commit"),
    );
    await client.query(`LISTEN ${CHANNEL}`);
    return true;
  });

  const currentReport = (): Report =>
    Date.now() - readAt < OUTAGE_AFTER_MS ? report : { ...report, isReady: false, problem: DATABASE_PROBLEM };

  async function refresh(): Promise<void> {
    const [row] = await read<Row>(
      `SELECT schema, schema || md5(catalogue) AS version, report, extract(epoch FROM now() - heartbeat_at)::float8 AS "silentSeconds"
       FROM ${REGISTRY} WHERE coalesce(schema = $1, activated_at IS NOT NULL) AND state <> 'dropped'
       ORDER BY activated_at DESC LIMIT 1`,
      [pinned],
    ).catch((error) => (error.code === NO_SUCH_TABLE ? [] : Promise.reject(error)));
    if (!row?.report)
      throw new Error(pinned ? `there is no deployment in schema ${pinned}` : "no deployment is active yet");
    const indexed = await readPositions(read, row.schema);
    const written: Report = JSON.parse(row.report);
    const isSilent = row.silentSeconds > WRITER_SILENT_SECONDS;
    report = {
      isReady: pinned === undefined || written.isReady,
      holdsViews: pinned === undefined || written.holdsViews,
      problem: isSilent ? "the deployment's writer has stopped" : written.problem,
      chains: written.chains.map((chain) => ({
        ...chain,
        indexed: indexed.get(chain.id) ?? null,
        stale: chain.stale || isSilent,
      })),
    };
    readAt = Date.now();

    if (row.version !== shown?.version) {
      const [stored] = await read<{ catalogue: string }>(
        `SELECT catalogue FROM ${REGISTRY} WHERE schema = $1`,
        [row.schema],
      );
      const catalogue = decodeCatalogue(stored?.catalogue ?? "{}");
      const next = { version: row.version, schema: row.schema, catalogue, commits: new EventEmitter() };
      await site.holdRequests(async () => {
        // The old schema may be gone by now.
        if (shown) await untilLevel(read, shown, next).catch(() => {});
        shown = next;
        site.show({ ...next, report: currentReport });
      });
      log.info(`Serving schema ${row.schema}`);
    }
    const latest = JSON.stringify([...indexed].sort());
    if (latest !== positions) shown?.commits.emit("commit");
    positions = latest;
  }

  for (let lastProblem = "", listenAt = 0; ; ) {
    wake = new AbortController();
    const problem = await refresh().then(
      () => "",
      (error) => quote(messageOf(error)) || DATABASE_PROBLEM,
    );
    if (problem && problem !== lastProblem) log.warn(`Waiting: ${problem}`);
    lastProblem = problem;
    if (Date.now() >= listenAt) await listener.ensure().catch(() => (listenAt = Date.now() + 5_000));
    await sleep(POLL_MS, undefined, { signal: wake.signal }).catch(() => {});
  }
}
