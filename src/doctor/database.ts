import { openPostgres } from "../database/postgres.ts";
import { HOLDS_OTHER_APP, OTHER_APP_PROBLEM } from "../deployments/registry.ts";
import { messageOf } from "../shared/errors.ts";
import { keepUrlSecret, quote } from "../shared/redact.ts";
import { about, byDeadline, type Finding } from "./finding.ts";

type Facts = {
  version: string;
  isStandby: boolean;
  isReadOnly: boolean;
  mayCreate: boolean;
  isShared: boolean;
};

const FACTS = `SELECT split_part(current_setting('server_version'), ' ', 1) AS "version",
  pg_is_in_recovery() AS "isStandby",
  current_setting('transaction_read_only') = 'on' AS "isReadOnly",
  has_database_privilege(current_database(), 'CREATE') AS "mayCreate",
  ${HOLDS_OTHER_APP} AS "isShared"`;

async function inspect(url: string): Promise<Finding[]> {
  const { ok, fail } = about("database");
  const database = await openPostgres(url);
  const [facts] = await database.query<Facts>(FACTS).finally(() => database.close());
  const { version, isStandby, isReadOnly, mayCreate, isShared } = facts as Facts;

  const problems: Finding[] = [];
  if (isStandby) problems.push(fail("It is a read-only standby. Point DATABASE_URL at the primary."));
  else if (isReadOnly)
    problems.push(fail("It is read-only. Turn default_transaction_read_only off for this user."));
  if (!mayCreate)
    problems.push(fail("The user may not create schemas. Run GRANT CREATE ON DATABASE for it."));
  if (isShared) problems.push(fail(OTHER_APP_PROBLEM));
  return problems.length > 0
    ? problems
    : [ok(`Postgres ${quote(version)} is writable, and schemas may be created.`)];
}

/** Only reads. The embedded database is not opened, since that would create it. */
export async function checkDatabase(url: string | undefined, deadline: number): Promise<Finding[]> {
  const { ok, fail } = about("database");
  if (!url) return [ok("The embedded database will be used. Set DATABASE_URL to use Postgres.")];
  // The driver's errors name the host.
  if (URL.canParse(url)) keepUrlSecret(url);
  const fix = "Check DATABASE_URL and its server.";
  const inspection = inspect(url).catch((error) => [fail(`${quote(messageOf(error))} ${fix}`)]);
  return byDeadline(deadline, inspection, [fail(`It does not answer. ${fix}`)]);
}
