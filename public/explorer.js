// Chain data is strangers' text, so this page only ever makes text nodes of it.
const [connect, key, tables, query, variables, run, status, notice, result] = [
  "connect",
  "key",
  "tables",
  "query",
  "variables",
  "run",
  "status",
  "notice",
  "result",
].map((id) => document.getElementById(id));

const SCHEMA_QUERY = `{ __schema {
  queryType { fields { name type { ofType { name } } } }
  types { name fields { name type { ofType { name ofType { ofType { name } } } } } }
} }`;

/** A line of indented JSON that ends in a scalar: its indent and key, the scalar, and any comma. */
const SCALAR_LINE = /^( *(?:"\w+": )?)(".*"|[-\w.+]+)(,?)$/s;
const MAX_COLOURED_LINES = 5000;

class KeyNeeded extends Error {}

function element(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

async function send(body) {
  const given = key.value.trim();
  const headers = { "content-type": "application/json", ...(given && { authorization: `Bearer ${given}` }) };
  const response = await fetch("/graphql", { method: "POST", headers, body: JSON.stringify(body) });
  if (response.status === 401) {
    connect.hidden = false;
    key.focus();
    throw given ? new Error("That key was not accepted.") : new KeyNeeded("Enter an API key to begin.");
  }
  const answer = await response.json();
  if (answer.error) throw new Error(answer.error.message);
  return answer;
}

async function showErrors(work) {
  notice.textContent = "";
  try {
    await work();
  } catch (error) {
    notice.textContent = error.message;
    notice.classList.toggle("error", !(error instanceof KeyNeeded));
    status.textContent = "";
    result.textContent = "";
  }
}

function colourLine(line) {
  const [, before, scalar, comma] = SCALAR_LINE.exec(line) ?? [];
  if (!scalar) return [`${line}\n`];
  const value = element("span", scalar);
  value.className = scalar.startsWith('"') ? "string" : "literal";
  return [before, value, `${comma}\n`];
}

function showAnswer(answer) {
  const text = JSON.stringify(answer, null, 2);
  const lines = text.split("\n");
  result.replaceChildren(...(lines.length > MAX_COLOURED_LINES ? [text] : lines.flatMap(colourLine)));
}

function readVariables() {
  try {
    return JSON.parse(variables.value.trim() || "{}");
  } catch (error) {
    throw new Error(`The variables are not JSON: ${error.message}`);
  }
}

let latestRun = 0;

async function runQuery() {
  const thisRun = ++latestRun;
  const startedAt = performance.now();
  status.textContent = "Running…";
  const answer = await send({ query: query.value, variables: readVariables() });
  // A slow answer must not replace that of a later query.
  if (thisRun !== latestRun) return;
  status.textContent = `${answer.errors ? "Failed" : "Done"} in ${Math.round(performance.now() - startedAt)} ms`;
  showAnswer(answer);
}

let sample = "";

/** Runs a query for the table's newest rows. One that the user has edited is never replaced. */
async function preview({ name, columns }) {
  if (query.value.trim() !== "" && query.value !== sample) return;
  const fields = columns.map((column) => `      ${column.name}`).join("\n");
  sample = `{\n  ${name}(\n    orderDirection: "desc"\n    limit: 10\n  ) {\n    items {\n${fields}\n    }\n  }\n}\n`;
  query.value = sample;
  await runQuery();
}

function tableEntry(table) {
  const summary = element("summary", table.name);
  const rows = table.columns.map(({ name, type }) =>
    element("div", name, element("small", type.ofType.name)),
  );
  const entry = element("details", summary, ...rows);
  // Entries with one name close each other.
  entry.name = "table";
  summary.addEventListener("click", () => entry.open || showErrors(() => preview(table)));
  return entry;
}

async function loadTables() {
  tables.replaceChildren();
  const { queryType, types } = (await send({ query: SCHEMA_QUERY })).data.__schema;
  const fieldsOf = (typeName) => types.find(({ name }) => name === typeName).fields;
  const lists = queryType.fields
    .filter(({ type }) => type.ofType)
    .map(({ name, type }) => {
      const items = fieldsOf(type.ofType.name).find((field) => field.name === "items");
      return { name, columns: fieldsOf(items.type.ofType.ofType.ofType.name) };
    });
  tables.replaceChildren(...lists.map(tableEntry));
  tables.firstChild.open = true;
  await preview(lists[0]);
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
