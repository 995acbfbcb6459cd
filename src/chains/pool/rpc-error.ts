import { quote } from "../../shared/redact.ts";

/**
 * - `throttled`: the origin asks for fewer requests.
 * - `refused`: it answered, with an error.
 * - `lagging`: it lacks a block that it should have in a moment.
 * - `broken`: it did not answer, or the answer cannot be true.
 */
export type Failure = "throttled" | "refused" | "lagging" | "broken";

/** A failed request, which the pool tries again. The message is safe to show. */
export class RpcError extends Error {
  override name = "RpcError";

  constructor(
    readonly failure: Failure,
    message: string,
    readonly retryAfterMs?: number,
  ) {
    super(quote(message));
  }
}

export const isFailure = (error: unknown, ...failures: Failure[]): error is RpcError =>
  error instanceof RpcError && failures.includes(error.failure);
