import { type Anchor, openLogCache } from "../backfill/cache.ts";
import { lastCanonicalBlock } from "../backfill/fork.ts";
import { recordRepair } from "../backfill/repairs.ts";
import { CACHE_SCHEMA } from "../backfill/schema.ts";
import { fetchHeaders } from "../chains/evm/headers.ts";
import { createIdentity } from "../chains/evm/identity.ts";
import { createEvmPool } from "../chains/evm/origins.ts";
import type { Database } from "../database/database.ts";
import type { Chain } from "../declaration/chain.ts";
import { declarationPath, readVariables } from "../declaration/environment.ts";
import { parseWholeNumber } from "../declaration/fields.ts";
import { loadProject } from "../modules/project.ts";
import { UserError } from "../shared/errors.ts";
import { log } from "../shared/log.ts";
import { suggest } from "../shared/suggest.ts";
import { withDatabase } from "./with-database.ts";

type Options = { config?: string; chain?: string; from?: string; to?: string };

/** Undefined when the cache is canonical. Otherwise `common` is the last block that it shares with the chain, if any. */
async function findFork(
  database: Database,
  chain: Chain,
): Promise<{ common: Anchor | undefined } | undefined> {
  const cache = openLogCache(database, chain.id, 0);
  // The anchor is what is in doubt, so the origins need only agree on the genesis and with each other.
  const pool = createEvmPool(
    chain,
    createIdentity(chain, { genesis: cache.genesis, anchor: async () => undefined }),
  );
  await pool.open();
  const head = Math.max(...pool.origins.map(({ head }) => head));
  if (head < 0)
    throw new UserError(
      `No origin of ${chain.name} answers, so the cache cannot be compared with the chain.`,
    );

  async function areCanonical(blocks: Anchor[]): Promise<boolean[]> {
    const headers = await fetchHeaders(
      pool,
      blocks.map(({ number }) => number).filter((number) => number <= head),
    );
    return blocks.map(({ hash }, index) => hash === headers[index]?.hash);
  }
  const anchor = await cache.anchor();
  const isIntact = !anchor || (await areCanonical([anchor]))[0];
  return isIntact ? undefined : { common: await lastCanonicalBlock(database, chain.id, areCanonical) };
}

export async function repair(options: Options): Promise<void> {
  const file = declarationPath(options.config);
  const { chains } = loadProject(file, readVariables(file));
  const chain = chains.find(({ name }) => name === (options.chain ?? (chains.length === 1 && name)));
  if (!chain)
    throw new UserError(
      `Name the chain with --chain. ${suggest(
        options.chain ?? "",
        chains.map(({ name }) => name),
      )}`,
    );
  const [from = Infinity, to = Infinity] = [options.from, options.to].map((text) =>
    text === undefined ? undefined : parseWholeNumber(text),
  );
  if (to < from) throw new UserError("--to needs a --from that is not above it.");

  await withDatabase(options.config, async (database) => {
    const fork = await findFork(database, chain);
    if (!fork && from === Infinity) {
      return log.info(
        `${chain.name}: the cache is on the canonical chain. To fetch blocks again anyway, give --from.`,
      );
    }
    const afterFork = fork ? (fork.common?.number ?? -1) + 1 : Infinity;
    await database.transaction(async (sql) => {
      if (from < afterFork) await recordRepair(sql, chain.id, from, to);
      if (!fork) return;
      await recordRepair(sql, chain.id, afterFork, Infinity);
      await sql.query(`DELETE FROM ${CACHE_SCHEMA}.anchor WHERE chain_id = $1`, [chain.id]);
      const { number, hash } = fork.common ?? {};
      if (hash)
        await sql.query(`INSERT INTO ${CACHE_SCHEMA}.anchor VALUES ($1, $2, $3)`, [chain.id, number, hash]);
    });
    log.info(
      `${chain.name}: history from block ${Math.min(from, afterFork)} will be rebuilt, at once by a running writer or else at the next start`,
    );
  });
}
