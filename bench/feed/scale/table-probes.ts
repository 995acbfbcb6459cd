import type { Row } from "../history.ts";
import type { Deployment } from "./deployment.ts";
import { checkAnswer, type Probe, type Sampler, timed } from "./probe.ts";
import { countRows, type Selection, type StoredRow, selectRows, textOf } from "./stored.ts";
import { graphql, type Query, readTotalCount, rest, type TableApi } from "./table-apis.ts";

/** A request, and the SQL that finds the same rows. */
type Question = { query?: Omit<Query, "limit">; selection?: Omit<Selection, "limit"> };

export const TABLE_PAGE_SIZE = 100;

const DEPTH = 0.9;
const NEWEST_FIRST = { order: "block_number DESC, log_index DESC" };

const deepBlock = ({ lastBlock }: Deployment): number => Math.floor(lastBlock * DEPTH);

function rowSampler(request: () => Promise<Row[]>, expected: StoredRow[]): Sampler {
  if (expected.length === 0) throw new Error("There are no rows to ask for.");
  return async () => {
    const [rows, milliseconds] = await timed(request);
    checkAnswer(
      rows.map((row) => textOf("transfer", row)),
      expected.map(({ text }) => text),
    );
    return milliseconds;
  };
}

function probesOf(api: TableApi, sender: string): Probe[] {
  const page = (label: string, ask: (deployment: Deployment) => Question | Promise<Question>): Probe => ({
    label: `${api.name}, ${label}`,
    async prepare(deployment) {
      const { query, selection } = await ask(deployment);
      const limit = TABLE_PAGE_SIZE;
      return rowSampler(
        async () => (await api.page(deployment.tidemark.url, { ...query, limit })).items,
        await selectRows(deployment, "transfer", { ...selection, limit }),
      );
    },
  });

  return [
    page("default order", () => ({})),
    page("deep cursor", async (deployment) => {
      const where = { blockNumber_gte: deepBlock(deployment) };
      const { items, cursor } = await api.page(deployment.tidemark.url, { where, limit: 1 });
      const place = `(${items[0]?.blockNumber}, ${items[0]?.logIndex})`;
      return { query: { after: cursor }, selection: { where: `(block_number, log_index) > ${place}` } };
    }),
    page("filter by from", () => ({
      query: { where: { from: sender } },
      selection: { where: `"from" = '${sender}'` },
    })),
    ...["timestamp", "blockNumber"].map((orderBy) =>
      page(`${orderBy} descending`, () => ({
        query: { orderBy, orderDirection: "desc" },
        selection: NEWEST_FIRST,
      })),
    ),
    {
      label: `${api.name}, lookup by id`,
      async prepare(deployment) {
        const rows = await selectRows(deployment, "transfer", {
          where: `block_number >= ${deepBlock(deployment)}`,
          limit: 1,
        });
        return rowSampler(() => api.byId(deployment.tidemark.url, rows[0]?.id as string), rows);
      },
    },
  ];
}

const totalCount: Probe = {
  label: "GraphQL, totalCount",
  isExpectedToGrow: true,
  async prepare(deployment) {
    const expected = await countRows(deployment, "transfer");
    return async () => {
      const [total, milliseconds] = await timed(() => readTotalCount(deployment.tidemark.url));
      checkAnswer(total, expected);
      return milliseconds;
    };
  },
};

export const tableProbes = (sender: string): Probe[] => [
  ...probesOf(rest, sender),
  ...probesOf(graphql, sender),
  totalCount,
];
