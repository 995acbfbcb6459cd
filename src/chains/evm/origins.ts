import type { Chain } from "../../declaration/chain.ts";
import { UserError } from "../../shared/errors.ts";
import { createTransport } from "../pool/json-rpc.ts";
import { Origin } from "../pool/origin.ts";
import { createPool, type Pool } from "../pool/pool.ts";
import { isFailure, RpcError } from "../pool/rpc-error.ts";
import type { Header } from "../types.ts";
import { fetchHeader } from "./headers.ts";
import type { Identity } from "./identity.ts";
import { parseHeader, quantity } from "./wire.ts";

const TAG_ATTEMPTS = 3;

const readLatestNumber = async ({ transport }: Origin): Promise<number> =>
  quantity(await transport.call("eth_blockNumber", []), "the block number");

async function readTagged({ transport }: Origin, tag: string): Promise<Header> {
  const reply = await transport.call("eth_getBlockByNumber", [tag, false]);
  if (reply === null) throw new RpcError("refused", `it has no ${tag} block`);
  return parseHeader(reply);
}

async function requireChainId(origin: Origin, chain: Chain): Promise<void> {
  const id = quantity(await origin.transport.call("eth_chainId", []), "the chain id");
  if (id === chain.id) return;
  throw new UserError(
    `${origin.label} serves chain ${id}, but chains.${chain.name}.id is ${chain.id}. Correct one of them.`,
  );
}

/** An origin lacks the tag when it keeps refusing it while it serves `latest`. */
async function requireFinalizedTag(origin: Origin, chain: Chain): Promise<Header> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await readTagged(origin, "finalized");
    } catch (error) {
      if (!isFailure(error, "refused")) throw error;
      await readTagged(origin, "latest");
      if (attempt < TAG_ATTEMPTS) continue;
      throw new UserError(
        `${origin.label} does not serve the "finalized" tag (${error.message}). Use an RPC that does, ` +
          `or set chains.${chain.name}.finality to a number of confirmations or to latest.`,
      );
    }
  }
}

/** An origin is checked before its first use, and again after each failure. */
export function createEvmPool(chain: Chain, identity?: Identity): Pool {
  const origins = chain.rpc.map(
    (url, index) => new Origin(`${chain.name} rpc[${index}]`, createTransport(url)),
  );
  return createPool(origins, async (origin) => {
    if (origin.head >= 0) return readLatestNumber(origin);
    const [latest] = await Promise.all([readLatestNumber(origin), requireChainId(origin, chain)]);
    const { finality } = chain;
    const head =
      finality === "finalized"
        ? (await requireFinalizedTag(origin, chain)).number
        : latest - (Number(finality) || 0);
    await identity?.check(origin, head);
    return latest;
  });
}

/** The newest block that the chain's finality allows, in the view of one origin. Origins take turns. */
export async function fetchHead(pool: Pool, { finality }: Chain): Promise<Header> {
  if (typeof finality === "number") {
    const latest = await pool.run(0, async (origin) => {
      const number = await readLatestNumber(origin);
      origin.showed(number);
      return number;
    });
    return fetchHeader(pool, Math.max(0, latest - finality));
  }
  return pool.run(0, async (origin) => {
    const header = await readTagged(origin, finality);
    origin.showed(finality === "latest" ? header.number : Math.max(origin.head, header.number));
    return header;
  });
}
