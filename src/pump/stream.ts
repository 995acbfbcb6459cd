import { randomUUID } from "node:crypto";
import { Mutex } from "async-mutex";
import type { Redis } from "ioredis";
import { UserError } from "../shared/errors.ts";
import { APPEND, BEGIN, KEYS, RELEASE } from "./scripts.ts";

/**
 * An unbroken run of writes by one leader. Its entries are `<epoch>-<sequence>`, and any doubt about Redis
 * ends it. So no id is used twice, even when Redis is rolled back and nobody notices.
 */
export type Term = {
  /** `empty` and `rebuilt` both start from the feed's beginning: Redis held nothing, or parts that disagree. */
  start: "continued" | "empty" | "rebuilt";
  /** Where the feed is to be read from. */
  cursor: string | undefined;
  /** False when the lease is lost or Redis has changed. Then nothing was written, and the term is over. */
  append(items: string[], cursor: string): Promise<boolean>;
  /** Makes the same checks as `append`. */
  renew(): Promise<boolean>;
};

export type Stream = {
  /** Undefined while another pump holds the lease. */
  begin(): Promise<Term | undefined>;
  release(): Promise<void>;
};

type Begun =
  ["held"] | ["misused", key: string] | [Term["start"], epoch: string, cursor: string, last: string];
type Script<Reply> = (args: readonly (string | number)[]) => Promise<Reply>;

const LEASE_MS = 5_000;

function defineScript<Reply>(redis: Redis, name: string, lua: string): Script<Reply> {
  redis.defineCommand(name, { lua, numberOfKeys: KEYS.length });
  return (args) => Reflect.get(redis, name).call(redis, KEYS, args);
}

export function openStream(redis: Redis, maxLength: number): Stream {
  const begin = defineScript<Begun>(redis, "pumpBegin", BEGIN);
  const append = defineScript<string | null>(redis, "pumpAppend", APPEND);
  const release = defineScript<void>(redis, "pumpRelease", RELEASE);
  const pump = randomUUID();
  const common = [pump, LEASE_MS, maxLength];
  // A replacement server's clock may be behind the lost one's.
  let knownEpoch = "0";

  function createTerm(start: Term["start"], epoch: string, cursor: string, last: string): Term {
    // Each write names the position that the one before it left.
    const turn = new Mutex();
    const write = (items: string[], next?: string): Promise<boolean> =>
      turn.runExclusive(async () => {
        const written = await append([...common, epoch, cursor, last, next ?? cursor, ...items]);
        if (written !== null) [cursor, last] = [next ?? cursor, written];
        return written !== null;
      });
    return { start, cursor: cursor || undefined, append: write, renew: () => write([]) };
  }

  return {
    async begin() {
      const reply = await begin([...common, knownEpoch]);
      if (reply[0] === "held") return undefined;
      if (reply[0] === "misused") {
        throw new UserError(`the key ${reply[1]} holds another type of value; rename or delete it`);
      }
      knownEpoch = reply[1];
      return createTerm(...reply);
    },
    release: () => release([pump]),
  };
}
