import type { ContentfulStatusCode } from "hono/utils/http-status";
import { QUERY_CANCELED } from "../database/database.ts";
import { isOutage } from "../database/outage.ts";
import { messageOf, UserError } from "../shared/errors.ts";
import { log } from "../shared/log.ts";
import { quote } from "../shared/redact.ts";

/** A refusal whose message is meant for the caller. */
export class ApiError extends Error {
  constructor(
    readonly status: ContentfulStatusCode,
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export const badRequest = (message: string): ApiError => new ApiError(400, "bad_request", message);

const UNDEFINED_TABLE = "42P01";

/** What the caller may learn of an error. The details of an unexpected one go to the log alone. */
export function toApiError(error: unknown): ApiError {
  if (error instanceof ApiError) return error;
  if (error instanceof UserError) return badRequest(error.message);
  const { code } = Object(error) as { code?: string };
  if (code === QUERY_CANCELED) {
    const fix = "Filter on an indexed column, or raise http.statementTimeoutMs.";
    return new ApiError(504, "statement_timeout", `The query passed the statement time limit. ${fix}`);
  }
  if (code === UNDEFINED_TABLE)
    return new ApiError(503, "starting", "The tables do not exist yet. Try again shortly.");
  if (isOutage(error))
    return new ApiError(503, "database_unreachable", "The database is unreachable. Try again shortly.");
  log.error(`A request failed: ${quote(messageOf(error))}`);
  return new ApiError(500, "internal", "The request failed. The service's log has the cause.");
}
