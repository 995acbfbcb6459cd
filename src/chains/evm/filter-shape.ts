import { type Hex, pad } from "viem";
import { chunked } from "../../shared/collections.ts";
import type { Origin } from "../pool/origin.ts";
import { isFailure, type RpcError } from "../pool/rpc-error.ts";
import { type LogFilter, toQuantity } from "./wire.ts";

/** Which filters an origin takes. */
export type FilterShape = { maxAddresses: number; maxTopics: number; needsAddress: boolean };

/** Past this many requests for one range, it is cheaper to ask by topic alone and discard the rest. */
const MAX_ADDRESS_LISTS = 5;

export const widestShape = (): FilterShape => ({ maxAddresses: 1000, maxTopics: 1000, needsAddress: false });

/** Filters that the origin takes and that together match at least the wanted logs. */
export function fitFilter(wanted: Required<LogFilter>, shape: FilterShape): LogFilter[] {
  const { from, to } = wanted;
  const topics = wanted.topics.length <= shape.maxTopics ? wanted.topics : undefined;
  const lists = chunked(wanted.addresses, shape.maxAddresses);
  const isCrowd = wanted.addresses.length > MAX_ADDRESS_LISTS * widestShape().maxAddresses;
  if (isCrowd && topics && !shape.needsAddress) return [{ topics, from, to }];
  return lists.map((addresses) => ({ addresses, topics, from, to }));
}

export const getLogs = (
  { transport }: Origin,
  { addresses, topics, from, to }: LogFilter,
): Promise<unknown> =>
  transport.call("eth_getLogs", [
    { address: addresses, topics: topics && [topics], fromBlock: toQuantity(from), toBlock: toQuantity(to) },
  ]);

/**
 * Finds out by trial whether a refusal in unknown words was about the filter, and if so narrows the shape.
 * The trials ask one block for made-up values, so neither range nor reply size can fail them.
 * Throws the refusal when the origin takes no filter at all.
 */
export async function narrowShape(
  origin: Origin,
  shape: FilterShape,
  refused: LogFilter,
  refusal: RpcError,
): Promise<boolean> {
  const madeUp = (count: number | undefined, size: number): Hex[] | undefined =>
    count === undefined
      ? undefined
      : Array.from({ length: count }, (_, i) => pad(toQuantity(0xdead0000 + i), { size }));

  async function takes(addresses: number | undefined, topics: number | undefined): Promise<boolean> {
    const { from } = refused;
    try {
      await getLogs(origin, { addresses: madeUp(addresses, 20), topics: madeUp(topics, 32), from, to: from });
      return true;
    } catch (error) {
      if (isFailure(error, "refused")) return false;
      throw error;
    }
  }

  const [addresses, topics] = [refused.addresses?.length, refused.topics?.length];
  if (await takes(addresses, topics)) return false;
  if (!(await takes(1, 1))) throw refusal;
  if (topics && topics > 1 && !(await takes(1, topics)))
    shape.maxTopics = Math.min(shape.maxTopics, topics - 1);
  else if (addresses === undefined) shape.needsAddress = true;
  else if (addresses > 1) shape.maxAddresses = Math.min(shape.maxAddresses, Math.floor(addresses / 2));
  else throw refusal;
  return true;
}
