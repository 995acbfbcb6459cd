import { readdirSync, readFileSync } from "node:fs";

const SAMPLE_MS = 100;

type Memory = { resident: number; highWater: number };

function readTree(pid: number | string): Memory[] {
  try {
    const status = readFileSync(`/proc/${pid}/status`, "utf8");
    const bytes = (field: string) => 1024 * Number(status.match(`${field}:\\s+(\\d+) kB`)?.[1] ?? 0);
    const children = readdirSync(`/proc/${pid}/task`).flatMap(
      (thread) => readFileSync(`/proc/${pid}/task/${thread}/children`, "utf8").match(/\d+/g) ?? [],
    );
    return [{ resident: bytes("VmRSS"), highWater: bytes("VmHWM") }, ...children.flatMap(readTree)];
  } catch {
    // It ended while being read, or this system has no /proc.
    return [];
  }
}

/** Samples a process and its descendants. The result stops that and gives their peak RSS in bytes, on Linux. */
export function watchMemory(pid: number): () => number | undefined {
  let peak = 0;
  const sample = () => {
    const tree = readTree(pid);
    const total = tree.reduce((sum, { resident }) => sum + resident, 0);
    // The kernel's per-process high-water marks catch a spike between two samples.
    peak = Math.max(peak, total, ...tree.map(({ highWater }) => highWater));
  };
  const timer = setInterval(sample, SAMPLE_MS).unref();
  return () => {
    clearInterval(timer);
    sample();
    return peak || undefined;
  };
}
