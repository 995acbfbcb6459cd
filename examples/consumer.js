// Prints the largest holder whenever the balances change. With the demo running: node examples/consumer.js
import { createClient } from "tidemark/client";
import { createBalances } from "./balances.js";

const client = createClient({
  url: process.env.TIDEMARK_URL ?? "http://127.0.0.1:42069",
  apiKey: process.env.TIDEMARK_API_KEY,
});
const balances = createBalances();
const onRetry = (/** @type {unknown} */ error) => console.error(`Retrying: ${error}`);

for await (const { items, caughtUp } of client.follow({ snapshot: "erc20_balance", onRetry })) {
  for (const item of items) balances.apply(item);
  if (!caughtUp || items.length === 0) continue;
  const [key, amount] = [...balances.amounts].reduce((a, b) => (b[1] > a[1] ? b : a), ["nobody", 0n]);
  console.log(`${balances.amounts.size} balances. The largest is ${amount}, of ${key}`);
}
