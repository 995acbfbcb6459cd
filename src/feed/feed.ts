import type { EventEmitter } from "node:events";
import { entry } from "../shared/collections.ts";
import type { FeedPage, PageRequest } from "./page.ts";

export type Feed = {
  /** How many pages have been read from the database. */
  readonly reads: number;
  /** The next page. While that is empty, it waits up to `waitMs` for a commit that fills it. */
  read(request: PageRequest, waitMs: number, signal: AbortSignal): Promise<FeedPage>;
};

const MAX_KEPT_PAGES = 32;

/** `commits` emits "commit" whenever the tables may have changed. */
export function createFeed(
  readPage: (request: PageRequest) => Promise<FeedPage>,
  commits: EventEmitter,
): Feed {
  let readCount = 0;
  let reads = new Map<string, Promise<FeedPage>>();
  const waiters = new Set<() => void>();

  commits.on("commit", () => {
    // A read that began before the commit may have missed it, so nobody else may join one.
    reads = new Map();
    for (const wake of waiters) wake();
  });

  const keyOf = ({ scope, cursor, limit, itemCursors }: PageRequest): string =>
    [scope.id, cursor, limit, itemCursors].join();

  function startRead(request: PageRequest): Promise<FeedPage> {
    const [current, key] = [reads, keyOf(request)];
    return entry(current, key, () => {
      readCount++;
      if (current.size >= MAX_KEPT_PAGES) current.delete(current.keys().next().value as string);
      const page = readPage(request);
      page.catch(() => current.delete(key));
      return page;
    });
  }

  /** Consumers at one place, as all are at the head, share one read. */
  async function sharedRead(request: PageRequest): Promise<FeedPage> {
    const page = await startRead(request);
    // A page at the head stays until the next commit, for the consumers that come a moment later.
    if (page.caughtUp || page.items.length === 0) return page;
    reads.delete(keyOf(request));
    // A consumer with a backlog is about to ask for the next page, so that is read while this one is sent.
    void startRead({ ...request, cursor: page.cursor });
    return page;
  }

  function nextCommit(timeoutMs: number, signal: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(wake, timeoutMs);
      function wake(): void {
        clearTimeout(timer);
        waiters.delete(wake);
        signal.removeEventListener("abort", wake);
        resolve();
      }
      waiters.add(wake);
      signal.addEventListener("abort", wake);
    });
  }

  return {
    get reads() {
      return readCount;
    },

    async read(request, waitMs, signal) {
      const deadline = Date.now() + waitMs;
      for (let { cursor } = request; ; ) {
        const before = reads;
        const page = await sharedRead({ ...request, cursor });
        const isOver = (): boolean => signal.aborted || Date.now() >= deadline;
        if (page.items.length > 0 || isOver()) return page;
        if (before === reads) await nextCommit(deadline - Date.now(), signal);
        if (isOver() && before === reads) return page;
        cursor = page.cursor;
      }
    },
  };
}
