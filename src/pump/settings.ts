import type { Variables } from "../declaration/document.ts";
import { UserError } from "../shared/errors.ts";
import { keepSecret, keepUrlSecret } from "../shared/redact.ts";

export type Settings = {
  feedUrl: string;
  /** A service without keys, which serves loopback only, needs none. */
  apiKey: string | undefined;
  redisUrl: string;
  maxLength: number;
};

const DEFAULT_MAX_LENGTH = 1_000_000;

/** No message repeats the value, which may hold a password. */
function parseUrl(name: string, text: string | undefined, scheme: string, meaning: string): URL {
  const remedy = `Set it to ${meaning}, starting with ${scheme}:// or ${scheme}s://.`;
  if (!text) throw new UserError(`${name} is not set. ${remedy}`);
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url?.hostname || ![`${scheme}:`, `${scheme}s:`].includes(url.protocol)) {
    throw new UserError(`${name} is not a usable URL. ${remedy}`);
  }
  keepUrlSecret(url.href);
  return url;
}

function parseFeedUrl(text: string | undefined): string {
  const url = parseUrl("TIDEMARK_URL", text, "http", "the address of the Tidemark service");
  if (url.username || url.password || url.search || url.hash) {
    throw new UserError("TIDEMARK_URL cannot hold a login or a query. The key goes in TIDEMARK_API_KEY.");
  }
  return url.href;
}

function parseRedisUrl(text: string | undefined): string {
  const url = parseUrl("REDIS_URL", text, "redis", "the address of the Redis server");
  if (!/^\/?\d*$/.test(url.pathname)) throw new UserError("The path of REDIS_URL must be a database number.");
  try {
    for (const part of [url.username, url.password]) keepSecret(decodeURIComponent(part));
  } catch {
    throw new UserError("The login in REDIS_URL is not percent-encoded. Write % as %25.");
  }
  return url.href;
}

function parseApiKey(key: string | undefined): string | undefined {
  if (key === undefined) return undefined;
  if (!/^[!-~]+$/.test(key) || key.includes(",")) {
    throw new UserError("TIDEMARK_API_KEY must be one of the service's keys, with no space or comma.");
  }
  keepSecret(key);
  return key;
}

function parseMaxLength(text: string | undefined): number {
  if (text === undefined) return DEFAULT_MAX_LENGTH;
  if (!/^[1-9]\d{0,14}$/.test(text)) {
    throw new UserError("TIDEMARK_STREAM_MAX_LENGTH must be a whole number of entries, 1 or more.");
  }
  return Number(text);
}

export function readSettings(variables: Variables): Settings {
  const read = (name: string): string | undefined => variables[name]?.trim() || undefined;
  return {
    feedUrl: parseFeedUrl(read("TIDEMARK_URL")),
    apiKey: parseApiKey(read("TIDEMARK_API_KEY")),
    redisUrl: parseRedisUrl(read("REDIS_URL")),
    maxLength: parseMaxLength(read("TIDEMARK_STREAM_MAX_LENGTH")),
  };
}
