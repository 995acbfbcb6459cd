// Plain JavaScript with no imports, so that any app can load it without a build step or any server code.

const LONG_POLL_SECONDS = 20;
const REPLY_TIMEOUT_MS = 30_000;
const FIRST_RETRY_MS = 100;
const LONGEST_RETRY_MS = 2_000;
/** A proxy answers 404 while nothing is deployed behind it. The service's own refusals carry a code. */
const NO_CODE = "http_error";

export class TidemarkError extends Error {
  /**
   * @param {number} status
   * @param {{ code?: string, message?: string }} [refusal]
   */
  constructor(status, { code = NO_CODE, message = `The service answered HTTP ${status}.` } = {}) {
    super(message);
    this.name = "TidemarkError";
    this.status = status;
    this.code = code;
  }
}

/** @param {unknown} error */
const isFinal = (error) =>
  error instanceof TidemarkError && error.code !== NO_CODE && error.status < 500 && error.status !== 429;

/**
 * @param {number} ms
 * @param {AbortSignal} [signal]
 */
const pause = (ms, signal) =>
  new Promise((resolve) => {
    const end = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", end);
      resolve(undefined);
    };
    const timer = setTimeout(end, ms);
    signal?.addEventListener("abort", end);
  });

/** @type {typeof import("./types.d.ts").createClient} */
export const createClient = ({ url, apiKey }) => {
  const base = new URL(url.endsWith("/") ? url : `${url}/`);
  if (base.username || base.password)
    throw new TypeError("The URL must not hold a login. Pass the key as apiKey.");
  const headers = new Headers(apiKey ? { authorization: `Bearer ${apiKey}` } : {});

  /**
   * @param {string} path
   * @param {{ wait?: number } & Record<string, unknown>} parameters
   * @param {AbortSignal} [signal]
   */
  async function get(path, parameters, signal) {
    const target = new URL(path, base);
    for (const [name, value] of Object.entries(parameters)) {
      if (value !== undefined) target.searchParams.set(name, String(value));
    }
    signal?.throwIfAborted();
    // A connection can die without a word, as when a host is replaced.
    const request = new AbortController();
    const abort = () => request.abort(signal?.reason ?? new Error("The service did not answer in time."));
    const timer = setTimeout(abort, (parameters.wait ?? 0) * 1000 + REPLY_TIMEOUT_MS);
    signal?.addEventListener("abort", abort);
    try {
      const response = await fetch(target, { headers, signal: request.signal });
      if (response.ok) return JSON.parse(await response.text());
      const body = await response.json().catch(() => undefined);
      throw new TidemarkError(response.status, Object(Object(body).error));
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
    }
  }

  return {
    feed: ({ signal, ...parameters } = {}) => get("v1/feed", parameters, signal),

    async *follow({ signal, onRetry, cursor, wait = LONG_POLL_SECONDS, ...filters } = {}) {
      let delay = FIRST_RETRY_MS;
      // The first page never waits: it pins down "now", and tells a consumer that it has caught up.
      for (let isFirst = true; !signal?.aborted; ) {
        let page;
        try {
          page = await get("v1/feed", { ...filters, cursor, wait: isFirst ? 0 : wait }, signal);
        } catch (error) {
          if (signal?.aborted) return;
          if (isFinal(error)) throw error;
          onRetry?.(error);
          await pause(delay * (0.5 + Math.random() / 2), signal);
          delay = Math.min(delay * 2, LONGEST_RETRY_MS);
          continue;
        }
        [cursor, delay, isFirst] = [page.cursor, FIRST_RETRY_MS, false];
        yield page;
      }
    },

    async *rows(table, filters = {}) {
      for (let cursor; cursor !== null; ) {
        const page = await get(`v1/tables/${encodeURIComponent(table)}`, { limit: 1000, ...filters, cursor });
        yield* page.items;
        cursor = page.cursor;
      }
    },
  };
};
