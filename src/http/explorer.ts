import { readFile } from "node:fs/promises";
import { Hono } from "hono";

const ASSETS: Record<string, [file: string, type: string]> = {
  "/": ["explorer.html", "text/html"],
  "/explorer": ["explorer.html", "text/html"],
  "/explorer.css": ["explorer.css", "text/css"],
  "/explorer.js": ["explorer.js", "text/javascript"],
};

const POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; " +
  "base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/** Static files that hold no data. The page asks for a key. */
export function explorerRoutes(): Hono {
  const routes = new Hono();
  for (const [path, [file, type]] of Object.entries(ASSETS)) {
    const headers = { "content-type": `${type}; charset=utf-8`, "content-security-policy": POLICY };
    routes.get(path, async (c) =>
      c.body(await readFile(new URL(`../../public/${file}`, import.meta.url), "utf8"), 200, headers),
    );
  }
  return routes;
}
