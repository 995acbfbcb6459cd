import { Command, Option } from "commander";
import { version } from "../shared/version.ts";
import { report } from "./exit.ts";

const configOption = (): Option =>
  new Option("-c, --config <file>", "the declaration (default: indexer.yaml)");

/** Each command is imported when it runs, so that none pays for the others' start-up. */
export async function main(): Promise<void> {
  const program = new Command("tidemark")
    .description("Index declared contracts into typed tables, behind private REST and GraphQL.")
    .version(version)
    .showHelpAfterError();

  program
    .command("start")
    .description("backfill, follow the chains and serve the API")
    .addOption(configOption())
    .option("--schema <name>", "the database schema to index into (default: named after the build)")
    .addOption(new Option("--dev").hideHelp())
    .action(async (options) => (await import("./start.ts")).start(options));

  program
    .command("dev")
    .description("like start, but rebuild from the cache whenever the declaration or an ABI changes")
    .addOption(configOption())
    .action(async (options) => (await import("./dev.ts")).dev(options));

  program
    .command("doctor")
    .description("check the declaration, the environment, the database, each origin and the start blocks")
    .addOption(configOption())
    .action(async (options) => (await import("./doctor.ts")).doctor(options));

  program
    .command("codegen")
    .description("write the GraphQL schema, Drizzle definitions of the stable views and the feed's types")
    .addOption(configOption())
    .option("-o, --out <folder>", "where to write them", "generated")
    .action(async (options) => (await import("./codegen.ts")).codegen(options));

  program
    .command("pump")
    .description("copy the feed into a Redis stream (reads TIDEMARK_URL, TIDEMARK_API_KEY and REDIS_URL)")
    .action(async () => (await import("./pump.ts")).pump());

  await program.parseAsync().catch((error) => {
    report(error);
    process.exitCode = 1;
  });
}
