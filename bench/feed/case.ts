export type Settings = { scale: number; seed: number };

/** Gives its report. It throws on wrong data, because the times would then mean nothing. */
export type Case = (settings: Settings) => Promise<string>;

export const scaled = (full: number, scale: number, least: number): number =>
  Math.max(least, Math.round(full * scale));
