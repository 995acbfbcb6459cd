import { type HistoryTable, historyTable, type StateTable, stateTable } from "../table.ts";

type Amount = { amount: "bigint" };

export const transfer: HistoryTable<{ from: "hex"; to: "hex"; value: "bigint" }> = historyTable(
  "erc20_transfer",
  {
    kind: "erc20.transfer",
    columns: { from: "hex", to: "hex", value: "bigint" },
    indexed: ["from", "to"],
  },
);

export const approval: HistoryTable<{ owner: "hex"; spender: "hex"; value: "bigint" }> = historyTable(
  "erc20_approval",
  {
    kind: "erc20.approval",
    columns: { owner: "hex", spender: "hex", value: "bigint" },
    indexed: ["owner", "spender"],
  },
);

export const balance: StateTable<{ token: "hex"; holder: "hex" }, Amount> = stateTable("erc20_balance", {
  key: { token: "hex", holder: "hex" },
  columns: { amount: "bigint" },
  indexed: ["holder", "amount"],
});

export const allowance: StateTable<{ token: "hex"; owner: "hex"; spender: "hex" }, Amount> = stateTable(
  "erc20_allowance",
  {
    key: { token: "hex", owner: "hex", spender: "hex" },
    columns: { amount: "bigint" },
    indexed: ["owner", "spender"],
  },
);
