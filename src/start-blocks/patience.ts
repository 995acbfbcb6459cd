import { setTimeout as sleep } from "node:timers/promises";
import { isFailure, RpcError } from "../chains/pool/rpc-error.ts";

const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 5_000;

/** The request's result, or its RpcError. One that takes longer than `ms` counts as broken. */
export async function outcomeOf<T>(request: Promise<T>, ms: number): Promise<T | RpcError> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<RpcError>((resolve) => {
    timer = setTimeout(resolve, ms, new RpcError("broken", "no answer in time"));
  });
  try {
    return await Promise.race([request, late]);
  } catch (error) {
    if (error instanceof RpcError) return error;
    throw error;
  } finally {
    clearTimeout(timer);
  }
}

/** Returns a function that waits out a throttled reply, a few times in all, and says whether it did. */
export function createPauses(times: number): (reply: unknown) => Promise<boolean> {
  let taken = 0;
  return async (reply) => {
    if (!isFailure(reply, "throttled") || taken >= times) return false;
    const pause = reply.retryAfterMs ?? FIRST_PAUSE_MS * 2 ** taken;
    if (pause > LONGEST_PAUSE_MS) return false;
    taken++;
    await sleep(pause);
    return true;
  };
}
