import { z } from "zod";
import { UserError } from "../shared/errors.ts";
import { type Field, oneOrMany, parseWholeNumber, scalar, url, wholeNumber } from "./fields.ts";

/** A block tag, or the number of blocks to stay behind the latest one. */
export type Finality = "finalized" | "latest" | number;

export type Chain = {
  name: string;
  id: number;
  rpc: string[];
  ws?: string;
  finality: Finality;
  reorgWindow: number;
  pollIntervalMs: number;
  staleAfterSeconds: number;
};

const DEFAULT_CONFIRMATIONS = 10;
const DEFAULT_REORG_WINDOW = 64;

/** Polygon PoS and Amoy have had reorgs of over 150 blocks; Arbitrum makes four blocks a second. */
const WIDER_REORG_WINDOWS: Record<number, number> = { 137: 256, 80002: 256, 42161: 256, 421614: 256 };

function parseFinality(text: string): Finality {
  const word = text.toLowerCase();
  if (word === "finalized" || word === "latest") return word;
  if (word === "confirmations") return DEFAULT_CONFIRMATIONS;
  if (/^\d/.test(word)) return parseWholeNumber(word);
  throw new UserError(
    `"${text}" is not a finality. Use finalized, latest, confirmations or a number of blocks.`,
  );
}

export const chainSettings: Field<Omit<Chain, "name">> = z
  .strictObject({
    id: wholeNumber("The chain id. An origin that reports another is refused.", 1),
    rpc: oneOrMany(
      url("A JSON-RPC URL.", "http", "https"),
      "One JSON-RPC URL, or a list of independent origins.",
    ),
    ws: url("A WebSocket URL. It only speeds up the discovery of new blocks.", "ws", "wss").optional(),
    finality: scalar(
      {
        description:
          "How far to index: finalized (the default), latest, confirmations (10) or a number of blocks.",
        type: ["string", "integer"],
        examples: ["finalized", "latest", "confirmations"],
      },
      parseFinality,
    ).default("finalized"),
    reorgWindow: wholeNumber("The deepest reorg that is rolled back, in blocks.", 1, 10_000).optional(),
    pollIntervalMs: wholeNumber("How often to ask for the head.", 50, 600_000).default(1000),
    staleAfterSeconds: wholeNumber("How long the index may trail the head before it is stale.", 1).default(
      30,
    ),
  })
  .transform((chain) => ({
    ...chain,
    reorgWindow: chain.reorgWindow ?? WIDER_REORG_WINDOWS[chain.id] ?? DEFAULT_REORG_WINDOW,
  }));
