import { setMaxListeners } from "node:events";
import { type Context, Hono } from "hono";
import type { Service } from "../deployments/service.ts";
import type { Feed } from "../feed/feed.ts";
import type { FeedPage, PageRequest } from "../feed/page.ts";
import { resolveScope } from "../feed/scope.ts";
import { suggest } from "../shared/suggest.ts";
import { ApiError, badRequest, toApiError } from "./errors.ts";
import { LIMITS } from "./limits.ts";

const PARAMETERS = ["cursor", "limit", "wait", "chain", "source", "kind", "snapshot"];
const KEEPALIVE_MS = 25_000;
const STREAM_PAGE_SIZE = 500;

const STREAM_HEADERS = {
  "content-type": "text/event-stream",
  "cache-control": "no-store, no-transform",
  "x-accel-buffering": "no",
};

function parseRequest(service: Service, c: Context): Omit<PageRequest, "itemCursors"> & { waitMs: number } {
  const search = new URL(c.req.url).searchParams;
  const unknown = [...search.keys()].find((name) => !PARAMETERS.includes(name))?.slice(0, 80);
  if (unknown !== undefined)
    throw badRequest(`The feed has no parameter "${unknown}". ${suggest(unknown, PARAMETERS)}`);

  const limit = Number(search.get("limit") ?? LIMITS.defaultFeedPageSize);
  if (!(Number.isInteger(limit) && limit >= 1 && limit <= LIMITS.feedPageSize)) {
    throw badRequest(`limit must be a whole number from 1 to ${LIMITS.feedPageSize}.`);
  }
  const wait = Number(search.get("wait") ?? 0);
  if (!(wait >= 0 && wait <= LIMITS.feedWaitSeconds)) {
    throw badRequest(`wait must be a number of seconds from 0 to ${LIMITS.feedWaitSeconds}.`);
  }
  const list = (name: string): string[] => search.getAll(name).flatMap((value) => value.split(","));
  const filters = {
    chain: list("chain"),
    source: list("source"),
    kind: list("kind"),
    snapshot: list("snapshot"),
  };
  return {
    scope: resolveScope(service.catalogue, filters),
    cursor: search.get("cursor") || undefined,
    limit,
    waitMs: wait * 1000,
  };
}

/** Subscribers that shared a read share its bytes too. */
const framesByPage = new WeakMap<FeedPage, Uint8Array>();

function framesOf(page: FeedPage): Uint8Array {
  let frames = framesByPage.get(page);
  if (!frames) {
    const messages = page.items.map((item, index) => `id: ${page.itemCursors[index]}\ndata: ${item}\n\n`);
    // An id without data is not a message, but it does move the point that a client resumes from.
    frames = Buffer.from(messages.join("") || `:keepalive\nid: ${page.cursor}\n\n`);
    framesByPage.set(page, frames);
  }
  return frames;
}

/** `closing` ends every wait, so that a shutdown is not held up by idle consumers. */
export function feedRoutes(service: Service, feed: Feed, closing: AbortSignal): Hono {
  setMaxListeners(0, closing);

  /** Runs one read with a signal that ends when the consumer leaves or the service closes. */
  async function read(c: Context, request: PageRequest, waitMs: number): Promise<FeedPage> {
    if (request.cursor === "now" && !service.report().isReady) {
      throw new ApiError(
        503,
        "starting",
        "There is no now until the deployment has caught up. Try again shortly.",
      );
    }
    const controller = new AbortController();
    const abort = (): void => controller.abort();
    const signals = [closing, c.req.raw.signal];
    for (const signal of signals) signal.addEventListener("abort", abort);
    try {
      return await feed.read(request, signals.some(({ aborted }) => aborted) ? 0 : waitMs, controller.signal);
    } finally {
      for (const signal of signals) signal.removeEventListener("abort", abort);
    }
  }

  return new Hono()
    .get("/", async (c) => {
      const { waitMs, ...request } = parseRequest(service, c);
      const { items, cursor, caughtUp } = await read(c, { ...request, itemCursors: false }, waitMs);
      const body = `{"items":[${items}],"cursor":"${cursor}","caughtUp":${caughtUp}}`;
      return c.body(body, 200, { "content-type": "application/json" });
    })

    .get("/stream", async (c) => {
      const { scope, cursor } = parseRequest(service, c);
      const request = { scope, limit: STREAM_PAGE_SIZE, itemCursors: true };
      // The first page is read before any header is sent, so that a bad cursor is still a 400.
      let page = await read(c, { ...request, cursor: c.req.header("last-event-id") || cursor }, 0);
      // The next page is read only when the socket has taken the last, which is what pauses a slow reader.
      const stream = new ReadableStream<Uint8Array>(
        {
          start: (controller) => controller.enqueue(framesOf(page)),
          async pull(controller) {
            try {
              page = await read(c, { ...request, cursor: page.cursor }, KEEPALIVE_MS);
              controller.enqueue(framesOf(page));
              if (closing.aborted) controller.close();
            } catch (error) {
              if (c.req.raw.signal.aborted) return;
              controller.enqueue(Buffer.from(`:${toApiError(error).code}\n\n`));
              controller.close();
            }
          },
        },
        { highWaterMark: 0 },
      );
      return c.body(stream, 200, STREAM_HEADERS);
    });
}
