import { Redis } from "ioredis";
import { messageOf, UserError } from "../shared/errors.ts";
import { quote } from "../shared/redact.ts";

const RECONNECT_MS = 250;
const SILENCE_MS = 5_000;

export const connect = (url: string): Redis =>
  new Redis(url, {
    // A private network may have only IPv6 addresses.
    family: 0,
    protocol: 2,
    // A command is never queued or sent again: after a failure the pump asks Redis where it stands.
    enableOfflineQueue: false,
    autoResendUnfulfilledCommands: false,
    maxRetriesPerRequest: 0,
    connectTimeout: SILENCE_MS,
    socketTimeout: SILENCE_MS,
    retryStrategy: () => RECONNECT_MS,
    // After a failover the same name leads to the new primary.
    reconnectOnError: ({ message }) => message.includes("READONLY"),
  });

/** The error for a refusal that only other settings can mend. */
export function refusalOf(error: unknown): UserError | undefined {
  const message = messageOf(error);
  if (/^(NOAUTH|WRONGPASS|ERR invalid password)/.test(message)) {
    return new UserError("Redis refused the login. Check the user and password in REDIS_URL.");
  }
  // The client would carry on in database 0.
  if (/^ERR (DB index|SELECT)/.test(message)) {
    return new UserError("Redis has no such database. Check the number at the end of REDIS_URL.");
  }
  return undefined;
}

/** A socket's message names the address, and Redis may echo a command's arguments, so both are left out. */
export function describeRedisError(error: unknown): string {
  if (error instanceof UserError) return error.message;
  const { name, code, message } = Object(error);
  if (name === "ReplyError") return quote(message.replace(/,? (with args|script:).*/s, ""));
  return code ?? "no connection";
}
