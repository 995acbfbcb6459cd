/** The largest size that an origin takes, of a block range or a batch, learned from its answers alone. */
export type AdaptiveLimit = {
  /** The size for the next request. Now and then it is past the known limit, which may have lifted. */
  readonly next: number;
  recall(size: number): "accepted" | "refused" | "untried";
  sent(size: number): void;
  /** `wanted` caps the next size, such as when replies are getting large. */
  accepted(size: number, wanted?: number): void;
  /** `stated` is the limit that the error named, if it named one. */
  refused(size: number, stated?: number): void;
};

const PATIENCE = 16;
const PATIENCE_WHEN_STATED = 256;

export function createAdaptiveLimit(initial: number, max: number): AdaptiveLimit {
  let value = initial;
  let largestAccepted = 0;
  let smallestRefused = Infinity;
  let patience = PATIENCE;
  let acceptedSinceProbe = 0;

  function growth(size: number): number {
    if (smallestRefused === Infinity) return size * 4;
    const gap = smallestRefused - largestAccepted;
    // Bisect, until the rest of the gap is not worth a refused request.
    return Math.min(
      size * 2,
      gap > largestAccepted / 8 ? largestAccepted + Math.floor(gap / 2) : largestAccepted,
    );
  }

  return {
    get next() {
      return acceptedSinceProbe >= patience && smallestRefused <= value * 2 ? smallestRefused : value;
    },

    recall: (size) =>
      size >= smallestRefused ? "refused" : size <= largestAccepted ? "accepted" : "untried",

    sent(size) {
      if (size >= smallestRefused) acceptedSinceProbe = 0;
    },

    accepted(size, wanted = Infinity) {
      acceptedSinceProbe++;
      if (size >= smallestRefused) smallestRefused = Infinity;
      largestAccepted = Math.max(largestAccepted, size);
      // A small request, such as the tail of a range, says nothing about larger ones.
      const next = Math.max(value, growth(size));
      value = Math.max(1, Math.floor(Math.min(next, wanted, max)));
    },

    refused(size, stated) {
      const half = Math.ceil(size / 2);
      if (stated !== undefined && stated >= 1 && stated < size) {
        [value, largestAccepted, smallestRefused, patience] = [
          stated,
          stated,
          stated + 1,
          PATIENCE_WHEN_STATED,
        ];
      } else if (size > largestAccepted) {
        smallestRefused = Math.max(2, Math.min(smallestRefused, size));
        value = Math.min(value, largestAccepted || half);
      } else {
        // A size that worked before may have failed by chance, so only a second failure sets a limit.
        [value, largestAccepted, patience] = [Math.min(value, half), half, PATIENCE];
      }
    },
  };
}
