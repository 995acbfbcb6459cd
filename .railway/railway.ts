import {
  type BuildConfig,
  type DeployConfig,
  defineRailway,
  github,
  postgres,
  project,
  type RailwayProgram,
  type ResourceNode,
  redis,
  service,
  type VariableValue,
} from "railway/iac";
import settings from "../railway.json" with { type: "json" };

export type Options = {
  /** `owner/name` on GitHub, to deploy on every push. Without it, deploy each service with `railway up`. */
  repository?: string;
  /** The variables that indexer.yaml reads. */
  variables: string[];
  /** How many read replicas serve the API beside the writer. */
  replicas: number;
  /** Copies the feed into a Redis stream. */
  pump: boolean;
  /** A job for a first backfill that is longer than the health check's hour. */
  backfill: boolean;
};

/** Edit these. */
const OPTIONS: Options = { variables: ["RPC_URL"], replicas: 0, pump: false, backfill: false };

/** Fixed, since other services must know it to reach the API over the private network. */
const PORT = "42069";
const WRITER = "tidemark";

// JSON gives its strings no literal types.
const build = settings.build as BuildConfig;
const deploy = settings.deploy as DeployConfig;
const { healthcheckPath: _, healthcheckTimeout: __, ...unchecked } = deploy;

/** Secrets are references to the environment's shared variables, so that each is set once, in Railway. */
export const defineTidemark = (options: Options): RailwayProgram =>
  defineRailway(({ shared }) => {
    const secrets = (...names: string[]): Record<string, VariableValue> =>
      Object.fromEntries(names.map((name) => [name, shared[name] as VariableValue]));
    const source = options.repository ? github(options.repository) : undefined;
    const running = (command: string): string => `node bin/tidemark.js ${command}`;

    const database = postgres("postgres");
    const { DATABASE_URL } = database.env;
    const indexing = { DATABASE_URL, ...secrets(...options.variables) };
    const serving = { DATABASE_URL, PORT, ...secrets("API_KEYS") };
    const resources: ResourceNode[] = [
      database,
      service(WRITER, { source, build, deploy, env: { ...indexing, ...serving } }),
    ];

    if (options.replicas > 0) {
      const { replicas } = options;
      resources.push(
        service("api", { source, build, deploy, start: running("serve"), replicas, env: serving }),
      );
    }
    if (options.pump) {
      const streams = redis("redis");
      const env = {
        TIDEMARK_URL: `http://\${{${WRITER}.RAILWAY_PRIVATE_DOMAIN}}:${PORT}`,
        REDIS_URL: streams.env.REDIS_URL,
        ...secrets("TIDEMARK_API_KEY"),
      };
      resources.push(
        streams,
        service("pump", { source, build, deploy: unchecked, start: running("pump"), env }),
      );
    }
    if (options.backfill) {
      // Whatever policy the writer is given, a job that has finished stays finished.
      const once: DeployConfig = { ...unchecked, overlapSeconds: 0, restartPolicyType: "ON_FAILURE" };
      resources.push(
        service("backfill", { source, build, deploy: once, start: running("backfill"), env: indexing }),
      );
    }
    return project("tidemark", { resources });
  });

export default defineTidemark(OPTIONS);
