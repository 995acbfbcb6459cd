import pg from "pg";

/** One connection of its own, for what lasts as long as a session does: a lock or a LISTEN. */
export type Session = {
  /** Connects and runs `setUp` unless that has succeeded and the connection still stands. */
  ensure(): Promise<boolean>;
  close(): Promise<void>;
};

export function createSession(
  config: pg.ClientConfig,
  setUp: (client: pg.Client) => Promise<boolean>,
): Session {
  let current: pg.Client | undefined;
  const close = async (): Promise<void> => {
    const client = current;
    current = undefined;
    await client?.end();
  };

  return {
    close,
    async ensure() {
      if (current) return true;
      const client = new pg.Client(config);
      const forget = (): void => {
        if (current === client) current = undefined;
      };
      client.on("error", forget).on("end", forget);
      current = client;
      let isSetUp = false;
      try {
        await client.connect();
        isSetUp = await setUp(client);
        return isSetUp;
      } finally {
        if (!isSetUp) await close();
      }
    },
  };
}
