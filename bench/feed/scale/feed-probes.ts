import { SOURCE } from "../../chain/spec.ts";
import { asEvent, HISTORY_TABLES, rowOf, tableOf } from "../history.ts";
import { countFeedReads } from "../requests.ts";
import { FEED_PAGE_SIZE } from "../seeded-chain.ts";
import { QUIET_SOURCE } from "./copies.ts";
import type { Bookmark, Deployment } from "./deployment.ts";
import { checkAnswer, type Probe, timed } from "./probe.ts";
import { type StoredRow, selectRows, textOf } from "./stored.ts";

async function eventsAfter(deployment: Deployment, { source, block }: Bookmark): Promise<StoredRow[]> {
  const where = `block_number > ${block}${source ? ` AND source = '${source}'` : ""}`;
  const selection = { where, limit: 2 * FEED_PAGE_SIZE };
  const rows = [];
  for (const table of HISTORY_TABLES) rows.push(...(await selectRows(deployment, table, selection)));
  return rows.sort((a, b) => a.block - b.block || a.index - b.index);
}

/** A page ends with the last block that fits whole. */
const pageOf = (events: StoredRow[], limit: number): StoredRow[] =>
  events.filter(({ block }) => block < (events[limit]?.block ?? Infinity));

function feedProbe(label: string, pick: (bookmarks: Deployment["bookmarks"]) => Bookmark): Probe {
  return {
    label: `Feed, ${label}`,
    async prepare(deployment) {
      const { client, url } = deployment.tidemark;
      const bookmark = pick(deployment.bookmarks);
      const events = await eventsAfter(deployment, bookmark);
      return async (sample) => {
        // A page that reaches the head is kept in memory, so no two samples ask for quite the same.
        const request = {
          source: bookmark.source,
          cursor: bookmark.cursor,
          limit: FEED_PAGE_SIZE + 1 + sample,
        };
        const reads = await countFeedReads(url);
        const [{ items }, milliseconds] = await timed(() => client.feed(request));
        if ((await countFeedReads(url)) === reads)
          throw new Error("The page did not come from the database.");
        checkAnswer(
          items.map(asEvent).map((event) => textOf(tableOf(event), rowOf(event))),
          pageOf(events, request.limit).map(({ text }) => text),
        );
        return milliseconds;
      };
    },
  };
}

export const FEED_PROBES: Probe[] = [
  feedProbe("busy source, first page", () => ({ source: SOURCE, block: 0 })),
  feedProbe("busy source, middle page", ({ middle }) => middle),
  feedProbe("busy source, last page", ({ nearHead }) => nearHead),
  feedProbe("busy source, empty page at the head", ({ head }) => head),
  feedProbe("quiet source, first page", () => ({ source: QUIET_SOURCE, block: 0 })),
  feedProbe("both sources, middle page", ({ middleOfBoth }) => middleOfBoth),
];
