import { resolve } from "node:path";
import { type Embedded, openEmbedded } from "./embedded.ts";
import { openPostgres, type Postgres } from "./postgres.ts";

export type AnyDatabase = Postgres | Embedded;

export const EMBEDDED_FOLDER = ".tidemark";

export const openDatabase = (url: string | undefined): Promise<AnyDatabase> =>
  url ? openPostgres(url) : openEmbedded(resolve(EMBEDDED_FOLDER));
