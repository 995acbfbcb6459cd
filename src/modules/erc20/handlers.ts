import type { erc20Abi } from "../../../abis/erc20.ts";
import type { Handlers } from "../module.ts";
import { allowance, approval, balance, transfer } from "./tables.ts";

export const handlers: Handlers<typeof erc20Abi> = {
  Transfer: async ({ event, record, state }) => {
    const { from, to, value } = event.args;
    await record(transfer, { from, to, value });
    await state.add(balance, { token: event.address, holder: from }, { amount: -value });
    await state.add(balance, { token: event.address, holder: to }, { amount: value });
  },

  Approval: async ({ event, record, state }) => {
    const { owner, spender, value } = event.args;
    await record(approval, { owner, spender, value });
    await state.set(allowance, { token: event.address, owner, spender }, { amount: value });
  },
};
