import { log } from "../../shared/log.ts";
import { countLogs } from "../blocks.ts";
import type { Origin } from "../pool/origin.ts";
import { NoOtherOriginError, type Pool } from "../pool/pool.ts";
import { RpcError } from "../pool/rpc-error.ts";
import { type Scanner, scan } from "../pool/scan.ts";
import type { Block } from "../types.ts";
import type { LogQuery, LogScanners, Verify } from "./logs.ts";

/**
 * Scanners for settled blocks. Nothing in a reply shows that logs are missing from it, so an empty range is
 * asked of another origin, as is every range from an origin that has been caught leaving logs out.
 */
export function withSecondOpinion(
  pool: Pool,
  scanners: LogScanners,
  verify: Verify,
): (query: LogQuery) => Scanner {
  let hasWarned = false;

  /** While the other origins are down this is true of every quiet range, so it is news only once. */
  function reportUnconfirmed({ label }: Origin, from: number, to: number): void {
    log[hasWarned ? "debug" : "warn"](
      `No other origin could confirm what ${label} gave for blocks ${from} to ${to}. ` +
        "Such ranges are indexed but not cached; tidemark repair --from reads them again.",
    );
    hasWarned = true;
  }

  async function askAnother(
    query: LogQuery,
    origin: Origin,
    from: number,
    to: number,
  ): Promise<Block[] | undefined> {
    const blocks: Block[] = [];
    try {
      for await (const chunk of scan(scanners(query, verify, pool.without(origin)), from, to)) {
        for (const block of chunk.blocks) blocks.push(block);
      }
      return blocks;
    } catch (error) {
      if (error instanceof NoOtherOriginError) return undefined;
      throw error;
    }
  }

  return (query) => {
    const scanner = scanners(query, verify);
    return {
      pace: scanner.pace,
      async read(from, wanted) {
        const { origin, ...chunk } = await scanner.read(from, wanted);
        const isSuspect = chunk.blocks.length === 0 || origin.counts.omissions > 0;
        if (chunk.to < from || !isSuspect || pool.origins.length === 1) return chunk;

        const blocks = await askAnother(query, origin, from, chunk.to);
        if (!blocks) {
          reportUnconfirmed(origin, from, chunk.to);
          return { ...chunk, isUnconfirmed: true };
        }
        const [first, second] = [countLogs(chunk.blocks), countLogs(blocks)];
        if (first === second) return chunk;
        log.error(
          `Origins disagree on blocks ${from} to ${chunk.to}: ${origin.label} gave ${first} logs and another gave ${second}`,
        );
        if (second < first) return chunk;
        origin.counts.omissions++;
        pool.blame(origin, new RpcError("broken", `it left out logs of blocks ${from} to ${chunk.to}`));
        return { to: chunk.to, blocks };
      },
    };
  };
}
