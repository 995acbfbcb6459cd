// Chain data is strangers' text, so this page only ever sets textContent.
const [connect, key, tables, query, variables, run, status, result] = [
  "connect",
  "key",
  "tables",
  "query",
  "variables",
  "run",
  "status",
  "result",
].map((id) => document.getElementById(id));

const SCHEMA_QUERY = `{ __schema {
  queryType { fields { name type { ofType { name } } } }
  types { name fields { name type { ofType { name ofType { ofType { name } } } } } }
} }`;

function element(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

async function send(body) {
  const headers = { "content-type": "application/json" };
  if (key.value.trim()) headers.authorization = `Bearer ${key.value.trim()}`;
  const response = await fetch("/graphql", { method: "POST", headers, body: JSON.stringify(body) });
  if (response.status === 401)
    throw new Error(key.value ? "That key was not accepted." : "Enter an API key.");
  return response.json();
}

async function showErrors(work) {
  try {
    await work();
  } catch (error) {
    status.textContent = error.message;
    result.textContent = "";
  }
}

async function runQuery() {
  status.textContent = "Running…";
  const startedAt = performance.now();
  const answer = await send({ query: query.value, variables: JSON.parse(variables.value.trim() || "{}") });
  status.textContent = `${answer.data && !answer.errors ? "Done" : "Failed"} in ${Math.round(performance.now() - startedAt)} ms`;
  result.textContent = JSON.stringify(answer, null, 2);
}

function sampleQuery({ name, columns }) {
  const fields = columns.map((column) => `      ${column.name}`).join("\n");
  return `{\n  ${name}(orderDirection: "desc", limit: 10) {\n    items {\n${fields}\n    }\n  }\n}\n`;
}

async function loadTables() {
  const { queryType, types } = (await send({ query: SCHEMA_QUERY })).data.__schema;
  const fieldsOf = (typeName) => types.find(({ name }) => name === typeName).fields;
  const lists = queryType.fields
    .filter(({ type }) => type.ofType)
    .map(({ name, type }) => {
      const items = fieldsOf(type.ofType.name).find((field) => field.name === "items");
      return { name, columns: fieldsOf(items.type.ofType.ofType.ofType.name) };
    });

  let sample = "";
  // A query that the user has edited is never replaced.
  const offer = (list) => {
    if (query.value.trim() !== "" && query.value !== sample) return;
    sample = sampleQuery(list);
    query.value = sample;
  };
  const entries = lists.map((list) => {
    const summary = element("summary", list.name);
    summary.addEventListener("click", () => offer(list));
    const rows = list.columns.map(({ name, type }) =>
      element("div", name, element("small", type.ofType.name)),
    );
    return element("details", summary, ...rows);
  });
  tables.replaceChildren(...entries);
  entries[0].open = true;
  offer(lists[0]);
  status.textContent = "";
}

connect.addEventListener("submit", (event) => {
  event.preventDefault();
  showErrors(loadTables);
});
run.addEventListener("click", () => showErrors(runQuery));
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) showErrors(runQuery);
});
showErrors(loadTables);
