import type { Block, BlockRef, Header } from "./types.ts";

export type LiveBlock = Block & Pick<Header, "parentHash">;

type Options = {
  /** The last settled block, which no reorg may replace. */
  start: BlockRef;
  reorgWindow: number;
  /** The error for a reorg that replaced this settled block. */
  tooDeep(block: number): Error;
  readHeaders(numbers: number[]): Promise<Header[]>;
  /** `rivals` are the delivered blocks that these headers would replace. */
  readLogs(headers: Header[], rivals: Block[]): Promise<Block[] | undefined>;
  /** `replaces` counts the delivered blocks that this one orphans. Resolves once the block is indexed. */
  deliver(block: LiveBlock, replaces: number): Promise<void>;
  /** Hears of each delivered block, in order, once it is out of the reorg window. */
  settle(block: Block): Promise<void>;
};

export type Follower = {
  /** Delivers the chain up to `head`. False means that the chain moved meanwhile, so a newer head is needed. */
  advanceTo(head: Header): Promise<boolean>;
};

const BLOCKS_PER_STEP = 256;

const isLinked = (headers: Header[]): boolean =>
  headers.every(({ parentHash }, i) => i === 0 || parentHash === headers[i - 1]?.hash);

/** Turns heads into an unbroken run of blocks. Only a block that contradicts a delivered one is a reorg. */
export function createFollower({
  start,
  reorgWindow,
  tooDeep,
  readHeaders,
  readLogs,
  deliver,
  settle,
}: Options): Follower {
  let settled: BlockRef = start;
  const unsettled: Block[] = [];
  const tip = (): number => settled.number + unsettled.length;
  const hashAt = (number: number): string => (unsettled[number - settled.number - 1] ?? settled).hash;

  /** The next headers towards `head`, from the first that is not delivered yet. */
  async function nextHeaders(head: Header): Promise<Header[] | undefined> {
    const from = Math.min(tip() + 1, head.number);
    const between = Array.from({ length: Math.min(head.number - from, BLOCKS_PER_STEP) }, (_, i) => from + i);
    const headers = [...(await readHeaders(between)), ...(between.length < BLOCKS_PER_STEP ? [head] : [])];
    for (let first = headers[0] as Header; isLinked(headers); first = headers[0] as Header) {
      if (first.parentHash === hashAt(first.number - 1)) return headers;
      if (first.number - 1 === settled.number) throw tooDeep(settled.number);
      headers.unshift(...(await readHeaders([first.number - 1])));
    }
    return undefined;
  }

  return {
    async advanceTo(head) {
      while (head.number > tip() || (head.number > settled.number && hashAt(head.number) !== head.hash)) {
        const headers = await nextHeaders(head);
        const blocks =
          headers &&
          (await readLogs(headers, unsettled.slice((headers[0] as Header).number - settled.number - 1)));
        if (!blocks) return false;
        for (const [index, block] of blocks.entries()) {
          const orphans = unsettled.splice(block.number - settled.number - 1);
          await deliver({ ...block, parentHash: (headers[index] as Header).parentHash }, orphans.length);
          unsettled.push(block);
          if (unsettled.length <= reorgWindow) continue;
          settled = unsettled[0] as Block;
          await settle(unsettled.shift() as Block);
        }
      }
      return true;
    },
  };
}
