import { count, markdownTable, times, verdict } from "../../format.ts";
import { median } from "../../statistics.ts";

export type Reader = { label: string; measureRate(): Promise<number> };

const ROUNDS = 3;

/** The readers take turns, so that a slow spell on the machine does not fall on one of them alone. */
export async function compareRates(subject: Reader, peer: Reader, target: number): Promise<string> {
  const results = [subject, peer].map((reader) => ({ ...reader, rates: [] as number[] }));
  // Not counted: it warms up the servers and the database.
  for (const { measureRate } of results) await measureRate();
  for (let round = 0; round < ROUNDS; round++) {
    for (const { measureRate, rates } of results) rates.push(await measureRate());
  }

  const [ours, theirs] = results.map(({ rates }) => median(rates)) as [number, number];
  const rows = results.map(({ label, rates }) => [
    label,
    count(median(rates)),
    rates.map(count).join(" / "),
    "agree",
  ]);
  return [
    markdownTable(["Reader", "Events/s (median)", "Each round", "Events"], rows),
    `${subject.label} runs at ${times(ours / theirs)} the rate of ${peer.label}: target of ${target}x ${verdict(ours / theirs >= target)}.`,
  ].join("\n\n");
}
