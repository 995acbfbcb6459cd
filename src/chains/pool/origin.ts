import { type AdaptiveLimit, createAdaptiveLimit } from "./adaptive-limit.ts";
import type { Transport } from "./json-rpc.ts";
import type { RpcError } from "./rpc-error.ts";

const COOL_DOWNS_MS = [2_000, 10_000, 60_000, 300_000];
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 5_000;
const MAX_CONCURRENCY = 16;

/** One endpoint, and what has been learned of it. */
export class Origin {
  /** The latest block that it has shown, or -1 until it has been admitted. */
  head = -1;
  headAskedAt = -Infinity;
  active = 0;
  concurrency = 4;
  /** After a failure. When no other origin can serve, a cooling one is still probed. */
  coolingUntil = 0;
  /** After being throttled. Nothing is sent before this time. */
  pausedUntil = 0;
  /** Why it is out of the pool for good. */
  rejection: Error | undefined;
  lastError: string | undefined;
  readonly batchSize: AdaptiveLimit = createAdaptiveLimit(50, 250);
  readonly counts = { requests: 0, failures: 0, throttles: 0, omissions: 0 };

  /** Requests that were in flight together fail together, and count as one incident. */
  incident = 0;
  private failuresInRow = 0;
  private throttlesInRow = 0;

  /** `label` stands in for the URL wherever the origin is shown. */
  constructor(
    readonly label: string,
    readonly transport: Transport,
  ) {}

  get state(): "ok" | "cooling" | "throttled" | "rejected" {
    if (this.rejection) return "rejected";
    if (this.pausedUntil > Date.now()) return "throttled";
    return this.coolingUntil > Date.now() ? "cooling" : "ok";
  }

  /** Out of the pool, or failing for so long that nothing should wait for it. */
  get isDown(): boolean {
    return this.rejection !== undefined || (this.failuresInRow > 2 && this.lastError !== undefined);
  }

  /** A head from a request that was under way when the origin failed does not admit it again. */
  showed(head: number): void {
    if (this.head >= 0) this.head = head;
  }

  succeeded(incident: number): void {
    if (incident !== this.incident) return;
    this.coolingUntil = this.throttlesInRow = 0;
    this.lastError = undefined;
    // Several in a row must work, or an origin that serves heads and fails on logs would never cool for long.
    this.failuresInRow = Math.max(0, this.failuresInRow - 1 / 4);
    const step = this.counts.throttles === 0 ? 1 : 1 / (4 * this.concurrency);
    this.concurrency = Math.min(MAX_CONCURRENCY, this.concurrency + step);
  }

  /** Returns how long the origin now rests, or undefined when the incident was already counted. */
  failed(error: RpcError, incident: number): number | undefined {
    const now = Date.now();
    this.pausedUntil = Math.max(this.pausedUntil, now + (error.retryAfterMs ?? 0));
    if (incident !== this.incident) return undefined;
    this.incident++;
    this.lastError = error.message;
    this.concurrency = Math.max(1, this.concurrency / 2);

    if (error.failure === "throttled") {
      this.counts.throttles++;
      const pause =
        error.retryAfterMs ?? Math.min(FIRST_PAUSE_MS * 2 ** this.throttlesInRow++, LONGEST_PAUSE_MS);
      this.pausedUntil = Math.max(this.pausedUntil, now + pause);
      return pause;
    }
    this.counts.failures++;
    // It may come back as another node, so it must be admitted again.
    this.head = -1;
    const level = Math.min(Math.ceil(this.failuresInRow), COOL_DOWNS_MS.length - 1);
    const coolDown = COOL_DOWNS_MS[level] as number;
    this.failuresInRow = level + 1;
    this.coolingUntil = now + coolDown;
    return coolDown;
  }
}
