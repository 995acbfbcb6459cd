const secrets = new Set<string>();

/** Shorter parts of a URL, such as `v2` or `eth`, are ordinary words. */
const MIN_SECRET_LENGTH = 8;

export function keepSecret(secret: string): void {
  if (secret.length >= MIN_SECRET_LENGTH) secrets.add(secret);
}

/** Providers put the key in any part of the URL, and quote it back in their errors. */
export function keepUrlSecret(url: string): void {
  const { host, hostname, username, password, pathname, searchParams } = new URL(url);
  const parts = [url, host, hostname, username, password, ...pathname.split("/"), ...searchParams.values()];
  // A short subdomain is a name, and a long one may be the key.
  const subdomain = /^[^.]{16,}/.exec(hostname) ?? [];
  for (const part of [...parts, ...subdomain]) keepSecret(part);
}

export function redact(text: string): string {
  const longestFirst = [...secrets].sort((a, b) => b.length - a.length);
  return longestFirst.reduce((result, secret) => result.replaceAll(secret, "[redacted]"), text);
}

/** A stranger's text as one short line with no secrets and no terminal control codes. */
export const quote = (text: string): string =>
  redact(text)
    .replace(/[\p{Cc}\p{Cf}\s]+/gu, " ")
    .trim()
    .slice(0, 300);
