import { countLogs } from "../blocks.ts";
import type { Chunk } from "../types.ts";

export type Scanner = {
  /** How many blocks to ask for at once, and how many such requests to keep in flight. */
  pace(): { width: number; concurrency: number };
  /** May stop short of `to`, even before `from`: the rest is asked for again. */
  read(from: number, to: number): Promise<Chunk>;
};

type Part =
  { from: number; to: number; state: "open" | "busy" } | { state: "done"; chunk: Chunk; logs: number };

/** These bound memory while the consumer is slow, or while an early part is. */
const MAX_BUFFERED_LOGS = 50_000;
const MAX_PARTS_AHEAD = 256;

/** Reads blocks `from` to `to` in parallel, and yields them in order. */
export async function* scan(scanner: Scanner, from: number, to: number): AsyncGenerator<Chunk> {
  const parts: Part[] = from <= to ? [{ from, to, state: "open" }] : [];
  let busy = 0;
  let failure: { error: unknown } | undefined;
  let wake = (): void => {};

  async function read(part: Extract<Part, { from: number }>): Promise<void> {
    part.state = "busy";
    busy++;
    try {
      const chunk = await scanner.read(part.from, part.to);
      const done: Part[] =
        chunk.to >= part.from ? [{ state: "done", chunk, logs: countLogs(chunk.blocks) }] : [];
      const rest: Part[] = chunk.to < part.to ? [{ from: chunk.to + 1, to: part.to, state: "open" }] : [];
      const index = parts.indexOf(part);
      if (index >= 0) parts.splice(index, 1, ...done, ...rest);
    } catch (error) {
      failure ??= { error };
    }
    busy--;
    launch();
    wake();
  }

  function launch(): void {
    let buffered = 0;
    for (let index = 0; index < MAX_PARTS_AHEAD && !failure; index++) {
      const part = parts[index];
      if (!part || buffered > MAX_BUFFERED_LOGS) return;
      if (part.state === "done") buffered += part.logs;
      if (part.state !== "open") continue;
      const { width, concurrency } = scanner.pace();
      if (busy >= concurrency) return;
      // Join what refusals left open, so that slivers do not each cost a request.
      for (let next = parts[index + 1]; next?.state === "open"; next = parts[index + 1]) {
        part.to = next.to;
        parts.splice(index + 1, 1);
      }
      if (part.to - part.from >= width) {
        parts.splice(index + 1, 0, { from: part.from + width, to: part.to, state: "open" });
        part.to = part.from + width - 1;
      }
      void read(part);
    }
  }

  try {
    for (let first = parts[0]; first; first = parts[0]) {
      if (first.state === "done") parts.shift();
      launch();
      if (failure) throw failure.error;
      if (first.state === "done") yield first.chunk;
      else await new Promise<void>((resolve) => (wake = resolve));
    }
  } finally {
    parts.length = 0;
  }
}
