import type { Address } from "viem";
import { toQuantity } from "../chains/evm/wire.ts";
import type { Origin } from "../chains/pool/origin.ts";
import { isFailure, RpcError } from "../chains/pool/rpc-error.ts";
import { entry } from "../shared/collections.ts";
import { createPauses, outcomeOf } from "./patience.ts";

export type Code = "present" | "absent" | "unknown";

/** What the origin says, which need not be about that block. */
export type ReadCode = (address: Address, block: number | "latest") => Promise<Code>;

type Question = { params: [Address, string]; answer(code: Code): void };

const FIRST_BATCH = 100;
/** Enough to bisect any chain, with room for batches that have to be split. */
const MAX_REQUESTS = 80;
const MAX_PAUSES = 4;
const REQUEST_MS = 8_000;
const TOTAL_MS = 30_000;

function codeOf(reply: unknown): Code {
  if (reply === "0x") return "absent";
  return typeof reply === "string" && /^0x[\da-f]{2}/i.test(reply) ? "present" : "unknown";
}

/** Some origins answer an oversized batch with a list that holds one error. */
const blamesBatch = (reply: unknown): boolean =>
  isFailure(reply, "refused") && /batch|no result|too (big|large)/i.test(reply.message);

/**
 * Questions that are asked together share a batch. It bypasses the pool, which would take a refusal
 * of old state for a fault, cool the origin and ask again for good.
 */
export function createCodeReader({ transport }: Origin): ReadCode {
  const answers = new Map<string, Promise<Code>>();
  const queue: Question[] = [];
  const pausedFor = createPauses(MAX_PAUSES);
  const deadline = Date.now() + TOTAL_MS;
  let requestsLeft = MAX_REQUESTS;
  let batchSize = FIRST_BATCH;
  let isSending = false;

  /** Returns the questions that should be asked again. */
  async function send(batch: Question[]): Promise<Question[]> {
    const sentAt = Date.now();
    const outcome = await outcomeOf(
      transport.batch(batch.map(({ params }) => ["eth_getCode", params])),
      REQUEST_MS,
    );
    const replies = outcome instanceof RpcError ? batch.map(() => outcome) : outcome;
    const throttle = replies.find((reply) => isFailure(reply, "throttled"));
    const hasHung = outcome instanceof RpcError && Date.now() - sentAt > REQUEST_MS / 2;
    if (hasHung || (throttle && !(await pausedFor(throttle)))) requestsLeft = 0;

    const mayBeSize = (reply: unknown): boolean =>
      batch.length > 1 && (reply === outcome || blamesBatch(reply));
    const again = batch.filter(({ answer }, index) => {
      const reply = replies[index];
      if (isFailure(reply, "throttled") || mayBeSize(reply)) return true;
      answer(codeOf(reply));
      return false;
    });
    if (again.length > 0 && batch.length > 1) batchSize = Math.ceil(batch.length / 4);
    return again;
  }

  async function drain(): Promise<void> {
    while (queue.length > 0 && requestsLeft-- > 0 && Date.now() < deadline) {
      queue.unshift(...(await send(queue.splice(0, batchSize))));
    }
    for (const { answer } of queue.splice(0)) answer("unknown");
    isSending = false;
  }

  function ask(params: Question["params"]): Promise<Code> {
    if (!isSending) setImmediate(drain);
    isSending = true;
    return new Promise((answer) => queue.push({ params, answer }));
  }

  return (address, block) =>
    entry(answers, `${address}@${block}`, () =>
      ask([address, block === "latest" ? block : toQuantity(block)]),
    );
}
