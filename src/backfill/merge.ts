import { mergeBlocks } from "../chains/blocks.ts";
import type { Block, Chunk } from "../chains/types.ts";

/** Scans of the same blocks, `from` to `to`, as one scan. It moves at the pace of the slowest. */
export async function* mergeScans(
  scans: AsyncGenerator<Chunk>[],
  from: number,
  to: number,
): AsyncGenerator<Chunk> {
  const lanes = scans.map((scan) => ({ scan, to: from - 1, blocks: [] as Block[] }));
  for (let done = from - 1; done < to; ) {
    const exhausted = lanes.filter((lane) => lane.to === done);
    await Promise.all(
      exhausted.map(async (lane) => {
        const next = await lane.scan.next();
        if (next.done) throw new Error(`A scan ended at block ${lane.to}, before block ${to}.`);
        Object.assign(lane, next.value);
      }),
    );
    done = Math.min(to, ...lanes.map((lane) => lane.to));
    const ready = lanes.map((lane) => {
      const count = lane.blocks.findLastIndex(({ number }) => number <= done) + 1;
      const blocks = lane.blocks.slice(0, count);
      lane.blocks = lane.blocks.slice(count);
      return blocks;
    });
    yield { to: done, blocks: mergeBlocks(ready) };
  }
}
