import { type ColumnKind, EVENT_COLUMNS, type Table } from "../modules/table.ts";
import { version } from "../shared/version.ts";
import { LIMITS } from "./limits.ts";
import { filtersOf } from "./query/filters.ts";
import { sortableColumns } from "./query/reader.ts";

const SCHEMAS: Record<ColumnKind, object> = {
  int: { type: "integer", format: "int64" },
  bigint: { type: "string", pattern: "^-?[0-9]+$" },
  hex: { type: "string", pattern: "^0x[0-9a-fA-F]*$" },
  text: { type: "string" },
  boolean: { type: "boolean" },
  json: {},
};

const object = (properties: Record<string, object>): object => ({
  type: "object",
  properties,
  required: Object.keys(properties),
});
const json = (schema: object): object => ({ "application/json": { schema } });
const reference = (name: string): object => ({ $ref: `#/components/schemas/${name}` });
const query = (name: string, schema: object): object => ({ name, in: "query", schema });

const FEED_FILTERS = ["cursor", "chain", "source", "kind", "snapshot"].map((name) =>
  query(name, SCHEMAS.text),
);
const FEED_PARAMETERS = [
  ...FEED_FILTERS,
  query("limit", {
    type: "integer",
    minimum: 1,
    maximum: LIMITS.feedPageSize,
    default: LIMITS.defaultFeedPageSize,
  }),
  query("wait", { type: "number", minimum: 0, maximum: LIMITS.feedWaitSeconds, default: 0 }),
];

const feedItem = (type: string, properties: Record<string, object>): object =>
  object({ type: { const: type }, ...properties });
const eventFields = Object.fromEntries(
  Object.entries(EVENT_COLUMNS).map(([field, kind]) => [field, SCHEMAS[kind]]),
);
const FEED_ITEMS = [
  feedItem("event", { kind: SCHEMAS.text, ...eventFields, data: { type: "object" } }),
  feedItem("undo", { chainId: SCHEMAS.int, afterBlock: SCHEMAS.int }),
  feedItem("row", { table: SCHEMAS.text, data: { type: "object" } }),
  feedItem("reset", {}),
];
const FEED_PAGE = object({
  items: { type: "array", items: { oneOf: FEED_ITEMS } },
  cursor: SCHEMAS.text,
  caughtUp: SCHEMAS.boolean,
});

function operation(operationId: string, summary: string, content: object, rest: object = {}): object {
  const refusal = { description: "A refusal that names its cause.", content: json(reference("Error")) };
  return {
    operationId,
    summary,
    responses: { 200: { description: summary, content }, default: refusal },
    ...rest,
  };
}

function tableOperation(table: Table): object {
  const filters = [...filtersOf(table).values()].map(({ name, column, operator }) =>
    operator.isList
      ? {
          ...query(name, { type: "array", items: SCHEMAS[column.kind], maxItems: LIMITS.listLength }),
          explode: false,
        }
      : query(name, SCHEMAS[column.kind]),
  );
  const parameters = [
    query("limit", {
      type: "integer",
      minimum: 1,
      maximum: LIMITS.pageSize,
      default: LIMITS.defaultPageSize,
    }),
    query("cursor", { type: "string" }),
    query("orderBy", { type: "string", enum: sortableColumns(table).map(({ field }) => field) }),
    query("orderDirection", { type: "string", enum: ["asc", "desc"], default: "asc" }),
    ...filters,
  ];
  const page = object({
    items: { type: "array", items: reference(table.field) },
    cursor: { type: ["string", "null"] },
  });
  return operation(`list_${table.name}`, `A page of ${table.name}.`, json(page), { parameters });
}

export function openApiDocument(tables: Table[]): object {
  const anyObject = json({ type: "object" });
  const open = { security: [] };
  const graphqlRequest = {
    type: "object",
    properties: {
      query: { type: "string" },
      variables: { type: "object" },
      operationName: { type: "string" },
    },
    required: ["query"],
  };
  const rowSchemas = tables.map(({ field, columns }) => [
    field,
    object(Object.fromEntries(columns.map(({ field, kind }) => [field, SCHEMAS[kind]]))),
  ]);
  return {
    openapi: "3.1.0",
    info: { title: "Tidemark", version },
    security: [{ key: [] }],
    paths: {
      "/health": { get: operation("health", "The process is alive.", anyObject, open) },
      "/ready": { get: operation("ready", "Every chain has been indexed up to its head.", anyObject, open) },
      "/status": { get: operation("status", "Progress by chain.", anyObject, open) },
      "/metrics": {
        get: operation("metrics", "Prometheus metrics.", { "text/plain": { schema: SCHEMAS.text } }),
      },
      "/v1/health": { get: operation("chainHealth", "Head, lag and staleness by chain.", anyObject) },
      "/graphql": {
        post: operation("graphql", "A GraphQL query.", anyObject, {
          requestBody: { content: json(graphqlRequest) },
        }),
      },
      "/v1/feed": {
        get: operation("feed", "The next page of the feed.", json(FEED_PAGE), {
          parameters: FEED_PARAMETERS,
        }),
      },
      "/v1/feed/stream": {
        get: operation(
          "feedStream",
          "The feed's items as server-sent events.",
          { "text/event-stream": { schema: SCHEMAS.text } },
          {
            parameters: [...FEED_FILTERS, { name: "Last-Event-ID", in: "header", schema: SCHEMAS.text }],
          },
        ),
      },
      "/v1/tables": { get: operation("tables", "The tables and their columns.", anyObject) },
      ...Object.fromEntries(
        tables.map((table) => [`/v1/tables/${table.name}`, { get: tableOperation(table) }]),
      ),
    },
    components: {
      securitySchemes: { key: { type: "http", scheme: "bearer" } },
      schemas: {
        Error: object({ error: object({ code: SCHEMAS.text, message: SCHEMAS.text }) }),
        ...Object.fromEntries(rowSchemas),
      },
    },
  };
}
