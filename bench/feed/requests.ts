export async function fetchJson<T>(url: string, init?: RequestInit): Promise<T> {
  const response = await fetch(url, init);
  const body = await response.text();
  if (!response.ok) throw new Error(`${url} answered HTTP ${response.status}: ${body}`);
  return JSON.parse(body);
}

export async function queryGraphql<T>(url: string, query: string, variables: object = {}): Promise<T> {
  const { data, errors } = await fetchJson<{ data: T; errors?: unknown[] }>(`${url}/graphql`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ query, variables }),
  });
  if (errors) throw new Error(`GraphQL refused ${query}: ${JSON.stringify(errors)}`);
  return data;
}

async function readMetric(url: string, name: string): Promise<number> {
  const metrics = await (await fetch(`${url}/metrics`)).text();
  const value = metrics.match(new RegExp(`^${name} (\\S+)$`, "m"))?.[1];
  if (value === undefined) throw new Error(`/metrics has no ${name}.`);
  return Number(value);
}

export const countFeedReads = (url: string): Promise<number> => readMetric(url, "tidemark_feed_reads_total");
export const readResidentBytes = (url: string): Promise<number> =>
  readMetric(url, "process_resident_memory_bytes");
