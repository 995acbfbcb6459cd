import { callMany } from "../pool/call-many.ts";
import type { Origin } from "../pool/origin.ts";
import type { Pool } from "../pool/pool.ts";
import { RpcError } from "../pool/rpc-error.ts";
import type { Header } from "../types.ts";
import { parseHeader, toQuantity } from "./wire.ts";

/** How far the nodes behind one load balancer may trail each other. */
const LAG_ALLOWANCE = 16;

/** The error for a block that the origin should have and does not. Near its head, it is only late. */
export function missingBlock(origin: Origin, number: number): RpcError {
  if (origin.head - number > LAG_ALLOWANCE) return new RpcError("broken", `it has no block ${number}`);
  origin.head = Math.min(origin.head, number - 1);
  origin.headAskedAt = Date.now();
  return new RpcError("lagging", `it has no block ${number} yet`);
}

/** The canonical headers of these blocks, which are in ascending order. */
export const fetchHeaders = (pool: Pool, numbers: readonly number[]): Promise<Header[]> =>
  callMany(pool, numbers, {
    block: numbers.at(-1) ?? 0,
    call: (number) => ["eth_getBlockByNumber", [toQuantity(number), false]],
    parse(reply, number, origin) {
      if (reply === null) throw missingBlock(origin, number);
      return parseHeader(reply, number);
    },
  });

export const fetchHeader = async (pool: Pool, number: number): Promise<Header> =>
  (await fetchHeaders(pool, [number]))[0] as Header;
