import { Command, Option } from "commander";
import { version } from "../shared/version.ts";
import { report } from "./exit.ts";

const configOption = (): Option =>
  new Option("-c, --config <file>", "the declaration (default: indexer.yaml)");

const schemaOption = (): Option =>
  new Option("--schema <name>", "the database schema to index into (default: named after the build)");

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
    .addOption(schemaOption())
    .option("--promote", "take the stable views even from a newer deployment")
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
    .command("backfill")
    .description("index up to the head without serving, for the next start of this build to adopt")
    .addOption(configOption())
    .addOption(schemaOption())
    .action(async (options) => (await import("./start.ts")).backfill(options));

  program
    .command("serve")
    .description("serve the API as a read-only replica")
    .addOption(
      new Option("-c, --config <file>", "only says where .env.local is: a replica needs no declaration"),
    )
    .option("--schema <name>", "the deployment to serve (default: whichever holds the stable views)")
    .action(async (options) => (await import("./serve.ts")).serve(options));

  program
    .command("rollback")
    .description("give the stable views back to the previous deployment")
    .addOption(configOption())
    .action(async (options) => (await import("./rollback.ts")).rollback(options));

  program
    .command("prune")
    .description("drop the schemas of retired deployments")
    .addOption(configOption())
    .option("--dry-run", "only say what would be dropped")
    .action(async (options) => (await import("./prune.ts")).prune(options));

  program
    .command("repair")
    .description("drop orphaned or wrong blocks from the cache, and have the tables rebuilt")
    .addOption(configOption())
    .option("--chain <name>", "the chain, when there are several")
    .option("--from <block>", "the first block to fetch again (default: where a reorg forked)")
    .option("--to <block>", "the last block to fetch again")
    .action(async (options) => (await import("./repair.ts")).repair(options));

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
