export type Hex = `0x${string}`;

/** `Data` holds the table's own columns. An integer that can pass 2^53 is a decimal string. */
export type FeedEvent<Kind extends string = string, Data = Record<string, unknown>> = {
  type: "event";
  /** With `source`, this identifies the event. */
  id: string;
  source: string;
  kind: Kind;
  chainId: number;
  blockNumber: number;
  blockHash: Hex;
  logIndex: number;
  txHash: Hex;
  timestamp: number;
  address: Hex;
  data: Data;
};

/** Drop this chain's events above the block. The canonical ones follow. */
export type FeedUndo = { type: "undo"; chainId: number; afterBlock: number };

/** Only with `snapshot`: replace your copy of this row. */
export type FeedRow = { type: "row"; table: string; data: Record<string, unknown> };

/** Only with `snapshot`: drop all that you hold. A new snapshot follows. */
export type FeedReset = { type: "reset" };

/** The data of each kind of event. `tidemark codegen` writes this type for a declaration. */
export type Kinds = Record<string, Record<string, unknown>>;

export type FeedItem<K extends Kinds = Kinds> =
  { [Kind in keyof K & string]: FeedEvent<Kind, K[Kind]> }[keyof K & string] | FeedUndo | FeedRow | FeedReset;

/** Store `cursor` in the same transaction as the effects of `items`. */
export type FeedPage<K extends Kinds = Kinds> = { items: FeedItem<K>[]; cursor: string; caughtUp: boolean };

type OneOrMany<T> = T | readonly T[];

export type FeedOptions = {
  /** From an earlier page, or `"now"`. Without one the feed starts from the beginning. */
  cursor?: string;
  limit?: number;
  /** How many seconds to wait when there is nothing new. */
  wait?: number;
  chain?: OneOrMany<string | number>;
  source?: OneOrMany<string>;
  kind?: OneOrMany<string>;
  /** State tables whose rows are sent before the feed goes on. */
  snapshot?: OneOrMany<string>;
  signal?: AbortSignal;
};

export type FollowOptions = FeedOptions & {
  /** Hears of each failure that is about to be retried. */
  onRetry?(error: unknown): void;
};

export type Client<K extends Kinds = Kinds> = {
  /** One page, with no retry. */
  feed(options?: FeedOptions): Promise<FeedPage<K>>;
  /**
   * Pages for good, across outages, restarts and redeploys. It ends when `signal` aborts, and throws
   * only on a refusal that trying again cannot mend. A page with no items still moves the cursor.
   */
  follow(options?: FollowOptions): AsyncGenerator<FeedPage<K>, void>;
  /** Every row of a table that passes the filters, such as `{ holder: "0x…", amount_gt: 0 }`. */
  rows<Row = Record<string, unknown>>(
    table: string,
    filters?: Record<string, OneOrMany<string | number | bigint | boolean>>,
  ): AsyncGenerator<Row, void>;
};

export declare class TidemarkError extends Error {
  status: number;
  code: string;
}

export declare function createClient<K extends Kinds = Kinds>(options: {
  url: string;
  apiKey?: string;
}): Client<K>;
