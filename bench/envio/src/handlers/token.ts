import { indexer } from "envio";

// Only what the rows hold, so that Envio fetches nothing else.
const fields = { block: ["hash", "timestamp"], transaction: ["hash"] } as const;

// Rows are spelled out: spreading shared columns into each one would slow Envio down.
indexer.onEvent({ contract: "Token", event: "Transfer", fields }, async ({ event, context }) => {
  const { chainId, srcAddress: token, block, transaction, logIndex } = event;
  const { from, to, value } = event.params;
  const senderId = `${chainId}:${token}:${from}`;
  const recipientId = `${chainId}:${token}:${to}`;

  // Envio runs a batch twice. The first pass is only there to gather these reads into one query.
  const [sender, recipient] = await Promise.all([
    context.Balance.get(senderId),
    context.Balance.get(recipientId),
  ]);
  if (context.isPreload) return;

  const left = (sender?.amount ?? 0n) - value;
  const held = from === to ? left : (recipient?.amount ?? 0n);
  context.Balance.set({ id: senderId, chainId, token, holder: from, amount: left });
  context.Balance.set({ id: recipientId, chainId, token, holder: to, amount: held + value });
  context.Transfer.set({
    id: `${chainId}:${transaction.hash}:${logIndex}`,
    chainId,
    blockNumber: block.number,
    logIndex,
    blockHash: block.hash,
    timestamp: block.timestamp,
    txHash: transaction.hash,
    address: token,
    source: "token",
    from,
    to,
    value,
  });
});

indexer.onEvent({ contract: "Token", event: "Approval", fields }, async ({ event, context }) => {
  if (context.isPreload) return;
  const { chainId, srcAddress: token, block, transaction, logIndex } = event;
  const { owner, spender, value } = event.params;

  context.Allowance.set({
    id: `${chainId}:${token}:${owner}:${spender}`,
    chainId,
    token,
    owner,
    spender,
    amount: value,
  });
  context.Approval.set({
    id: `${chainId}:${transaction.hash}:${logIndex}`,
    chainId,
    blockNumber: block.number,
    logIndex,
    blockHash: block.hash,
    timestamp: block.timestamp,
    txHash: transaction.hash,
    address: token,
    source: "token",
    owner,
    spender,
    value,
  });
});
