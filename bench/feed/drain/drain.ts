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
  const comparison = await compareRates(
    { label: "/v1/feed", measureRate: () => measureFeedRate(backlog) },
    { label: "Ponder's GraphQL", measureRate: () => measureGraphqlRate(ponderUrl, backlog) },
    TARGET,
  );
  return `${count(backlog.chain.logs)} events, ${count(FEED_PAGE_SIZE)} a page\n\n${comparison}`;
};
