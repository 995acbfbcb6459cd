import { FIELDS, type Row } from "../history.ts";
import { fetchJson, queryGraphql } from "../requests.ts";

export type Query = {
  where?: Record<string, string | number>;
  orderBy?: string;
  orderDirection?: string;
  after?: string;
  limit: number;
};

/** One way to read the transfers. */
export type TableApi = {
  name: string;
  page(url: string, query: Query): Promise<{ items: Row[]; cursor: string }>;
  byId(url: string, id: string): Promise<Row[]>;
};

type GraphqlPage = { items: Row[]; pageInfo: { endCursor: string } };

const SELECTION = `{ ${FIELDS.transfer.join(" ")} }`;

const PAGE_QUERY = `query ($where: erc20TransferFilter, $orderBy: String, $orderDirection: String, $after: String, $limit: Int) {
  page: erc20Transfers(where: $where, orderBy: $orderBy, orderDirection: $orderDirection, after: $after, limit: $limit) {
    items ${SELECTION}
    pageInfo { endCursor }
  }
}`;

export const rest: TableApi = {
  name: "REST",
  page(url, { where, after, ...options }) {
    const parameters = Object.entries({ ...where, ...options, ...(after && { cursor: after }) });
    const search = new URLSearchParams(
      parameters.map(([name, value]): [string, string] => [name, String(value)]),
    );
    return fetchJson(`${url}/v1/tables/erc20_transfer?${search}`);
  },
  byId: async (url, id) => (await rest.page(url, { where: { id }, limit: 1 })).items,
};

export const graphql: TableApi = {
  name: "GraphQL",
  async page(url, query) {
    const { page } = await queryGraphql<{ page: GraphqlPage }>(url, PAGE_QUERY, query);
    return { items: page.items, cursor: page.pageInfo.endCursor };
  },
  async byId(url, id) {
    const { row } = await queryGraphql<{ row: Row | null }>(
      url,
      `{ row: erc20Transfer(id: "${id}") ${SELECTION} }`,
    );
    return row ? [row] : [];
  },
};

export async function readTotalCount(url: string): Promise<number> {
  const query = "{ page: erc20Transfers { totalCount } }";
  return (await queryGraphql<{ page: { totalCount: number } }>(url, query)).page.totalCount;
}
