import { createHash, timingSafeEqual } from "node:crypto";
import type { MiddlewareHandler } from "hono";
import { isLoopback } from "../declaration/environment.ts";
import { ApiError } from "./errors.ts";

/** Digests have one length, so comparing them does not even reveal a key's. */
const sha256 = (text: string): Buffer => createHash("sha256").update(text).digest();

export function requireAccess(apiKeys: string[]): MiddlewareHandler {
  const digests = apiKeys.map(sha256);
  return async (c, next) => {
    if (digests.length === 0) {
      // A web page can point its own name at 127.0.0.1, but it cannot change the Host header.
      if (isLoopback(new URL(c.req.url).hostname)) return next();
      throw new ApiError(403, "forbidden", "Without API_KEYS, only requests to localhost are served.");
    }
    const given = sha256(/^Bearer +(\S+)$/i.exec(c.req.header("authorization") ?? "")?.[1] ?? "");
    if (digests.filter((digest) => timingSafeEqual(digest, given)).length > 0) return next();
    c.header("WWW-Authenticate", "Bearer");
    throw new ApiError(401, "unauthorized", "Send a valid key as Authorization: Bearer <key>.");
  };
}
