import { log } from "../../shared/log.ts";
import type { Origin } from "../pool/origin.ts";
import type { Pool } from "../pool/pool.ts";
import { RpcError } from "../pool/rpc-error.ts";
import type { Block, Header } from "../types.ts";
import { fetchHeaders } from "./headers.ts";
import type { Verify } from "./logs.ts";

const hasPlausibleTimestamps = (blocks: Block[]): boolean =>
  blocks.every(
    ({ timestamp }, i) => Number.isSafeInteger(timestamp) && timestamp >= (blocks[i - 1]?.timestamp ?? 1),
  );

/**
 * Checks settled logs against canonical headers and gives each block its timestamp. Timestamps in the
 * logs are used while they agree with the first, middle and last headers; otherwise every header is read.
 */
export function createVerifier(pool: Pool): Verify {
  const withWrongTimestamps = new Set<Origin>();

  async function headersOf(blocks: Block[]): Promise<Header[]> {
    const headers = await fetchHeaders(
      pool,
      blocks.map(({ number }) => number),
    );
    const stray = blocks.find(({ hash }, i) => hash !== headers[i]?.hash);
    if (stray)
      throw new RpcError("broken", `its logs of block ${stray.number} are not from the canonical block`);
    return headers;
  }

  return async (blocks, origin) => {
    if (hasPlausibleTimestamps(blocks) && !withWrongTimestamps.has(origin)) {
      const positions = new Set([0, blocks.length >> 1, blocks.length - 1]);
      const sample = [...positions].flatMap((position) => blocks[position] ?? []);
      const headers = await headersOf(sample);
      if (sample.every(({ timestamp }, i) => timestamp === headers[i]?.timestamp)) return blocks;
      if (!withWrongTimestamps.has(origin))
        log.warn(`${origin.label}: its logs carry wrong timestamps; using headers`);
      withWrongTimestamps.add(origin);
    }
    const headers = await headersOf(blocks);
    return blocks.map((block, i) => ({ ...block, timestamp: (headers[i] as Header).timestamp }));
  };
}
