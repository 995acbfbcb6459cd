import { erc20Abi } from "../../../abis/erc20.ts";
import { addresses } from "../../declaration/fields.ts";
import { defineModule, type Module, subscribe } from "../module.ts";
import { handlers } from "./handlers.ts";
import { allowance, approval, balance, transfer } from "./tables.ts";

export const erc20: Module = defineModule({
  name: "erc20",
  settings: { address: addresses("The token's address, or a list of tokens.") },
  setUp: ({ address }) => ({
    tables: [transfer, approval, balance, allowance],
    subscriptions: subscribe(erc20Abi, { addresses: address }, handlers),
    contracts: { addresses: address },
  }),
});
