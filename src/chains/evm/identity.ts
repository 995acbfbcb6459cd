import type { Hex } from "viem";
import type { Chain } from "../../declaration/chain.ts";
import { UserError } from "../../shared/errors.ts";
import type { Origin } from "../pool/origin.ts";
import { isFailure, RpcError } from "../pool/rpc-error.ts";
import type { BlockRef } from "../types.ts";
import { parseHeader, toQuantity } from "./wire.ts";

type Pin = Pick<BlockRef, "number" | "hash">;

/** What the database knows of the chain that it was built from. */
export type Pins = { genesis(): Promise<Hex | undefined>; anchor(): Promise<Pin | undefined> };

/** The origin is on another network that has the same chain id. */
export class OtherNetworkError extends UserError {}

/** A block that was settled is no longer canonical. */
export class DeepReorgError extends UserError {
  readonly chainName: string;

  constructor(chain: Pick<Chain, "name" | "reorgWindow">, block: number, seenBy = "the RPC") {
    super(
      `block ${block} of ${seenBy} is not the one that the database holds: a reorg passed the reorgWindow of ` +
        `${chain.reorgWindow}, or the RPC serves another history. Check the RPC, then run: tidemark repair --chain ${chain.name}`,
    );
    this.chainName = chain.name;
  }
}

export type Identity = {
  /** Throws a UserError unless the origin serves the pinned history. `head` is the newest block that finality allows there. */
  check(origin: Origin, head: number): Promise<void>;
  /** The genesis block's hash, once an origin has given it. */
  readonly genesis: Hex | undefined;
};

/** Undefined when the origin has pruned the block. */
async function hashAt({ transport }: Origin, number: number): Promise<Hex | undefined> {
  try {
    const reply = await transport.call("eth_getBlockByNumber", [toQuantity(number), false]);
    return reply === null ? undefined : parseHeader(reply, number).hash;
  } catch (error) {
    if (isFailure(error, "refused")) return undefined;
    throw error;
  }
}

/** In a new database the first origin to answer sets the pins, so the others must still agree with it. */
export function createIdentity(chain: Chain, pins: Pins): Identity {
  let genesis: Hex | undefined;
  let firstSeen: Pin | undefined;

  async function requireGenesis(origin: Origin): Promise<void> {
    const [pinned, own] = await Promise.all([pins.genesis(), hashAt(origin, 0)]);
    genesis = pinned ?? genesis ?? own;
    if (own === undefined || own === genesis) return;
    throw new OtherNetworkError(
      `${origin.label} serves another history than ${pinned ? "the database holds" : "the other origins"}: its genesis block differs. ` +
        `Correct chains.${chain.name}.rpc, or use a new database if the chain was reset.`,
    );
  }

  async function requireSettledBlock(origin: Origin, head: number): Promise<void> {
    const anchor = await pins.anchor();
    const number = (anchor ?? firstSeen)?.number ?? Math.max(head - chain.reorgWindow, 0);
    const hash = await hashAt(origin, number);
    if (!hash) throw new RpcError("broken", `it has no block ${number}, so its history cannot be checked`);
    firstSeen ??= { number, hash };
    const pin = anchor ?? firstSeen;
    if (pin.number !== number) return requireSettledBlock(origin, head);
    if (pin.hash === hash) return;
    if (anchor) throw new DeepReorgError(chain, number, origin.label);
    throw new OtherNetworkError(
      `${origin.label} serves another history than the other origins: block ${number} differs. Correct chains.${chain.name}.rpc.`,
    );
  }

  return {
    async check(origin, head) {
      // In turn, or two origins could each set one of the pins and both be refused.
      await requireGenesis(origin);
      await requireSettledBlock(origin, head);
    },
    get genesis() {
      return genesis;
    },
  };
}
