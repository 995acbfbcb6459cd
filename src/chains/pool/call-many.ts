import { chunked } from "../../shared/collections.ts";
import type { Call } from "./json-rpc.ts";
import type { Origin } from "./origin.ts";
import type { Pool } from "./pool.ts";
import { RpcError } from "./rpc-error.ts";

type Job<Item, Result> = {
  /** The origin must have shown this block. */
  block: number;
  call(item: Item): Call;
  /** May throw an RpcError, which makes the pool ask again. */
  parse(result: unknown, item: Item, origin: Origin): Result;
};

const ITEMS_PER_WORKER = 250;

/** One call for each item, in batches as large as each origin takes. No answered call is repeated. */
export async function callMany<Item, Result>(
  pool: Pool,
  items: readonly Item[],
  job: Job<Item, Result>,
): Promise<Result[]> {
  const results = new Map<Item, Result>();

  async function sendBatch(origin: Origin, pending: Item[]): Promise<void> {
    const batch = pending.slice(0, origin.batchSize.next);
    origin.batchSize.sent(batch.length);
    const replies = await origin.transport
      .batch(batch.map(job.call))
      .catch((error) => batch.map(() => error));
    let failure: Error | undefined;
    batch.forEach((item, index) => {
      const reply = replies[index];
      if (reply instanceof Error) failure ??= reply;
      else results.set(item, job.parse(reply, item, origin));
    });
    if (!failure) return origin.batchSize.accepted(batch.length);
    // Size may be the cause of any failure: some origins drop the connection, and some throttle by the call.
    if (batch.length > 1) origin.batchSize.refused(batch.length);
    if (batch.length === 1 || !(failure instanceof RpcError) || failure.failure !== "refused") throw failure;
  }

  async function work(share: Item[]): Promise<void> {
    const pending = (): Item[] => share.filter((item) => !results.has(item));
    while (pending().length > 0) await pool.run(job.block, (origin) => sendBatch(origin, pending()));
  }

  const largestBatch = Math.max(...pool.usable().map(({ batchSize }) => batchSize.next));
  await Promise.all(chunked(items, Math.min(largestBatch * 2, ITEMS_PER_WORKER)).map(work));
  return items.map((item) => results.get(item) as Result);
}
