import { cpSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { freePort } from "../../test/support/net.ts";
import { CHAIN_ID, START_BLOCK, TOKEN } from "../chain/spec.ts";
import { temporaryFolder } from "../process/temporary-folder.ts";
import { timeCommand } from "../process/time-command.ts";
import { installEnvio } from "./envio-install.ts";
import type { Pass } from "./indexer.ts";

/** Copies the project to below the installation, from where its handlers can import `envio`. */
function copyProject(installation: string): string {
  const project = temporaryFolder(installation);
  cpSync(new URL("../envio", import.meta.url), project, { recursive: true });
  writeFileSync(join(project, "package.json"), JSON.stringify({ private: true, type: "module" }));
  return project;
}

export const envio: Pass = {
  label: "Envio",
  tables: { transfer: '"Transfer"', approval: '"Approval"', balance: '"Balance"', allowance: '"Allowance"' },
  async run({ chain, rpcUrl, databaseUrl, timeoutSeconds }) {
    const installation = installEnvio();
    const binaries = join(installation, "node_modules/.bin");
    const cwd = copyProject(installation);
    const database = new URL(databaseUrl);
    const env = {
      PATH: `${binaries}${delimiter}${process.env.PATH}`,
      ENVIO_HASURA: "false",
      ENVIO_TUI: "false",
      ENVIO_INDEXER_PORT: String(await freePort()),
      ENVIO_PG_HOST: database.hostname,
      ENVIO_PG_PORT: database.port,
      ENVIO_PG_USER: database.username,
      ENVIO_PG_DATABASE: database.pathname.slice(1),
      ENVIO_BENCH_CHAIN_ID: String(CHAIN_ID),
      ENVIO_BENCH_RPC: rpcUrl,
      ENVIO_BENCH_TOKEN: TOKEN,
      ENVIO_BENCH_START_BLOCK: String(START_BLOCK),
      ENVIO_BENCH_END_BLOCK: String(chain.blocks),
    };
    const run = (...args: string[]) =>
      timeCommand({ program: join(binaries, "envio"), args, cwd, env }, "exit", timeoutSeconds);

    await run("codegen");
    // It exits by itself at the end block.
    return { ...(await run("start", "-r")), finished: true };
  },
};
