export const LIMITS = {
  /** The request line counts too, and a feed cursor grows with the number of sources. */
  headerBytes: 65_536,
  defaultPageSize: 50,
  pageSize: 1_000,
  defaultFeedPageSize: 1_000,
  feedPageSize: 5_000,
  feedWaitSeconds: 60,
  bodyBytes: 100_000,
  /** Values in one `_in` list. */
  listLength: 1_000,
  /** Conditions and groups in one filter. */
  conditions: 100,
  graphqlTokens: 10_000,
  graphqlDepth: 16,
  /** Each top-level field is a database query. */
  graphqlRootFields: 20,
  /** Fields in a query, with fragments spread out. */
  graphqlFields: 500,
} as const;
