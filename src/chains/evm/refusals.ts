const TOO_MUCH =
  /range|too (big|large|wide)|response size|max results|more than [\d,]+ (results|logs)|blocks?\b.*(exceed|limit)/i;
const ABOUT_THE_FILTER = /topic|address/i;

const STATED_BLOCK_LIMITS = [
  /max(?:imum)? (?:allowed )?(?:block )?range\D{0,12}([\d,]+)/i,
  /(?:limited to|up to) an? ([\d,]+) (?:blocks? )?range/i,
  /ranges over ([\d,]+) blocks/i,
];

/** Whether the wording clearly blames the width of the range or the size of the reply. */
export const blamesSize = (message: string): boolean =>
  TOO_MUCH.test(message) && !ABOUT_THE_FILTER.test(message);

/** The limit on a range that the wording states. It is only a shortcut: any limit is found by trial. */
export function statedBlockLimit(message: string): number | undefined {
  const digits = STATED_BLOCK_LIMITS.map((pattern) => pattern.exec(message)?.[1]).find(Boolean);
  return digits ? Number(digits.replaceAll(",", "")) : undefined;
}
