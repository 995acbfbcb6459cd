import type pg from "pg";

/**
 * Drizzle never gives a connection back when its BEGIN fails, and Ponder's pools hold two. Two broken
 * connections would stall indexing for good, so each is given back as soon as it has closed.
 */
export function releaseClosedClients(pool: pg.Pool): void {
  const connect = pool.connect.bind(pool) as (...args: unknown[]) => Promise<pg.PoolClient> | undefined;

  function watch(client: pg.PoolClient): pg.PoolClient {
    const { release } = client;
    const onEnd = (): void => {
      client.release = () => {};
      release(true);
    };
    client.once("end", onEnd).release = (error) => {
      client.off("end", onEnd);
      release(error);
    };
    return client;
  }

  // With a callback it returns nothing. Only `pool.query` calls it so, and that always releases.
  pool.connect = ((...args: unknown[]) => connect(...args)?.then(watch)) as pg.Pool["connect"];
}
