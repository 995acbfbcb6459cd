import { z } from "zod";
import { digest } from "../shared/digest.ts";
import { UserError } from "../shared/errors.ts";

/** An event that was delivered. `hash` is the start of its block's hash. */
export type Mark = { block: number; index: number; hash: string };

/** How far a consumer has come in one source. It has every event through block `through`, and through the mark. */
export type Place = {
  chainId: number;
  source: string;
  /** The source's fingerprint and start block when these events were delivered. */
  fingerprint: string;
  startBlock: number;
  /** The id of the chain's last repair that they reflect, or 0. */
  repair: number;
  /** Never above the settled blocks, so it is the point to fall back to when the mark is orphaned. */
  through: number;
  /** The last event. */
  mark?: Mark;
  /** An event at or below `through`, which shows whether falling back to there is far enough. */
  anchor?: Mark;
};

export type SnapshotProgress = {
  /** How many of the tables have been sent, and the page cursor in the next. */
  tables: number;
  after: string;
  /** For each chain, the block at which rows were last read. An undo below it cannot be applied to them. */
  floors: Record<string, number>;
};

export type Cursor = { scope: string; turn: number; places: Place[]; snapshot?: SnapshotProgress };

/** A change to the layout below needs a new version, and a reader for each earlier one. */
const VERSION = "1";

export const HASH_DIGITS = 16;

const block = z.int().min(-1);
const storedMark = z.tuple([block, z.int(), z.string()]).nullable();
const storedPlace = z.tuple([z.int(), z.string(), z.string(), block, z.int(), block, storedMark, storedMark]);
const storedSnapshot = z.tuple([z.int().min(0), z.string(), z.record(z.string(), block)]);
const stored = z.tuple([z.string(), z.int().min(0), z.array(storedPlace), storedSnapshot.nullable()]);

/** One changed character could otherwise move a position, and lose events without a sign. */
const checksum = (body: string): string => digest(body, 6);

type StoredMark = z.output<typeof storedMark>;
const packMark = (mark: Mark | undefined): StoredMark => (mark ? [mark.block, mark.index, mark.hash] : null);
const unpackMark = (mark: StoredMark): Mark | undefined =>
  mark ? { block: mark[0], index: mark[1], hash: mark[2] } : undefined;

export function encodeCursor({ scope, turn, places, snapshot }: Cursor): string {
  const value: z.input<typeof stored> = [
    scope,
    turn,
    places.map(({ chainId, source, fingerprint, startBlock, repair, through, mark, anchor }) => [
      chainId,
      source,
      fingerprint,
      startBlock,
      repair,
      through,
      packMark(mark),
      packMark(anchor),
    ]),
    snapshot ? [snapshot.tables, snapshot.after, snapshot.floors] : null,
  ];
  const body = Buffer.from(JSON.stringify(value)).toString("base64url");
  return `${VERSION}.${body}.${checksum(body)}`;
}

function parse(text: string): z.output<typeof stored> {
  const [, version, body = "", sum] = /^(\d{1,4})\.([\w-]+)\.(\w+)$/.exec(text) ?? [];
  if (version !== undefined && version !== VERSION) {
    throw new UserError(
      `The cursor has format version ${version}, and this release reads version ${VERSION}.`,
    );
  }
  try {
    if (sum === checksum(body)) return stored.parse(JSON.parse(Buffer.from(body, "base64url").toString()));
  } catch {
    // Refused below, like a wrong checksum.
  }
  throw new UserError("The cursor is malformed. Pass it on exactly as the feed gave it.");
}

export function decodeCursor(text: string, expectedScope: string): Cursor {
  const [scope, turn, places, snapshot] = parse(text);
  if (scope !== expectedScope) {
    throw new UserError(
      "The cursor was issued for other filters. Repeat the chain, source, kind and snapshot of its first page.",
    );
  }
  return {
    scope,
    turn,
    places: places.map(([chainId, source, fingerprint, startBlock, repair, through, mark, anchor]) => ({
      chainId,
      source,
      fingerprint,
      startBlock,
      repair,
      through,
      mark: unpackMark(mark),
      anchor: unpackMark(anchor),
    })),
    snapshot: snapshot ? { tables: snapshot[0], after: snapshot[1], floors: snapshot[2] } : undefined,
  };
}
