import { createClient, TidemarkError } from "../client/index.js";
import type { FeedPage, FollowOptions } from "../client/types.d.ts";
import { UserError } from "../shared/errors.ts";
import { quote } from "../shared/redact.ts";
import { createNotices } from "./notices.ts";
import { CURSOR_KEY } from "./scripts.ts";
import type { Settings } from "./settings.ts";

/** Pages of the feed, across outages. It throws a `UserError` when the service refuses. */
export type Source = (
  options: Pick<FollowOptions, "cursor" | "limit" | "signal">,
) => AsyncGenerator<FeedPage, void>;

const ANSWERING = "Tidemark is answering again";
const CHECK_URL = "Check that TIDEMARK_URL is the service's address, without /v1/feed.";

/** Codes only, because a network error's message names the address. */
function describeFailure(error: unknown): string {
  if (error instanceof TidemarkError) return `HTTP ${error.status}`;
  if (error instanceof SyntaxError) return "the answer is not JSON";
  return Object(error).cause?.code ?? "no answer";
}

function explainRefusal({ status, message }: TidemarkError, hasKey: boolean): string {
  if (status === 401 || status === 403) {
    const fault = hasKey ? "Tidemark refused TIDEMARK_API_KEY" : "TIDEMARK_API_KEY is not set";
    return `${fault} (HTTP ${status}). Set it to a key that may read the whole feed.`;
  }
  if (status !== 400) return `Tidemark refused to give the feed (HTTP ${status}). ${CHECK_URL}`;
  return `Tidemark refused the stored cursor: ${quote(message)} Delete ${CURSOR_KEY} to rebuild the stream.`;
}

export function openSource({ feedUrl, apiKey }: Settings): Source {
  const client = createClient({ url: feedUrl, apiKey });
  const notify = createNotices(ANSWERING);
  const onRetry = (error: unknown): void =>
    notify("warn", `Waiting for Tidemark (${describeFailure(error)})`);

  return async function* (options) {
    try {
      for await (const page of client.follow({ ...options, onRetry })) {
        if (!Array.isArray(page.items) || typeof page.cursor !== "string") {
          throw new UserError(`The answer is not a page of the feed. ${CHECK_URL}`);
        }
        notify("info", ANSWERING);
        yield page;
      }
    } catch (error) {
      throw error instanceof TidemarkError ? new UserError(explainRefusal(error, Boolean(apiKey))) : error;
    }
  };
}
