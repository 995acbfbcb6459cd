import { type DocumentNode, execute, GraphQLError, parse, validate } from "graphql";
import { Hono } from "hono";
import { z } from "zod";
import type { Table } from "../../modules/table.ts";
import { toApiError } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import type { TableReader } from "../query/reader.ts";
import { checkCost } from "./cost.ts";
import { buildGraphqlSchema } from "./schema.ts";

const request = z.object({
  query: z.string(),
  variables: z.record(z.string(), z.unknown()).nullish(),
  operationName: z.string().nullish(),
});

const USAGE = 'POST a JSON body such as {"query": "{ __typename }"}, or open /explorer.';
const TOO_DEEP = "The request passes the depth limit.";

function parseQuery(query: string): DocumentNode | GraphQLError {
  try {
    const document = parse(query, { maxTokens: LIMITS.graphqlTokens });
    checkCost(document);
    return document;
  } catch (error) {
    if (error instanceof RangeError) return new GraphQLError(TOO_DEEP);
    return error as GraphQLError;
  }
}

/** A resolver's error may hold SQL, so only what `toApiError` allows is sent. */
function present(error: GraphQLError): object {
  if (!(error instanceof GraphQLError)) return { message: TOO_DEEP };
  if (!error.path) return error.toJSON();
  const { message, code } = toApiError(error.originalError ?? error);
  return { ...error.toJSON(), message, extensions: { code } };
}

export function graphqlRoute(tables: Table[], reader: TableReader): Hono {
  const schema = buildGraphqlSchema(tables);
  return new Hono().all("/", async (c) => {
    if (c.req.method !== "POST") return c.json({ errors: [{ message: USAGE }] }, 405, { allow: "POST" });
    const text = await c.req.text();
    let body: z.output<typeof request>;
    try {
      body = request.parse(JSON.parse(text));
    } catch {
      return c.json({ errors: [{ message: USAGE }] }, 400);
    }

    const document = parseQuery(body.query);
    if (document instanceof GraphQLError) return c.json({ errors: [document] }, 400);
    const problems = validate(schema, document);
    if (problems.length > 0) return c.json({ errors: problems }, 400);

    const { variables: variableValues, operationName } = body;
    const { data, errors } = await execute({
      schema,
      document,
      contextValue: reader,
      variableValues,
      operationName,
    });
    return c.json({ data, errors: errors?.map(present) }, data === undefined ? 400 : 200);
  });
}
