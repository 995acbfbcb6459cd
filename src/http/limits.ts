export const LIMITS = {
  defaultPageSize: 50,
  pageSize: 1_000,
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
