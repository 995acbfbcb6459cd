import { LIMITS } from "../../../src/http/limits.ts";
import { count } from "../../format.ts";
import type { Case } from "../case.ts";
import { settle } from "../database.ts";
import { FEED_PAGE_SIZE } from "../seeded-chain.ts";
import { indexBacklog, measureFeedRate } from "./backlog.ts";
import { compareRates } from "./compare-rates.ts";
import { measureGraphqlRate, servePonderGraphql } from "./ponder-graphql.ts";

const TARGET = 3;

export const drain: Case = async (settings) => {
  const backlog = await indexBacklog(settings);
  const ponderUrl = await servePonderGraphql(backlog);
  await settle(backlog.database);
  const comparisons = [];
  // Ponder's pages hold at most 1,000 rows, so the feed is measured at that size and at its own largest.
  for (const limit of [FEED_PAGE_SIZE, LIMITS.feedPageSize]) {
    const feed = {
      label: `/v1/feed, ${count(limit)} a page`,
      measureRate: () => measureFeedRate(backlog, limit),
    };
    const ponder = { label: "Ponder's GraphQL", measureRate: () => measureGraphqlRate(ponderUrl, backlog) };
    comparisons.push(await compareRates(feed, ponder, TARGET));
  }
  return [`${count(backlog.chain.logs)} events`, ...comparisons].join("\n\n");
};
