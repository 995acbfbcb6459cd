/** @import { FeedEvent, FeedItem } from "tidemark/client" */

/** A copy of `erc20_balance` that is kept current from a snapshot and the feed. */
export function createBalances() {
  /** @type {Map<string, bigint>} */
  const amounts = new Map();
  /**
   * The transfers that an undo could take back. A long-lived consumer keeps them in its database.
   * @type {FeedEvent[]}
   */
  let applied = [];

  /**
   * @param {FeedEvent} event
   * @param {bigint} sign
   */
  function move({ chainId, address, data }, sign) {
    const value = sign * BigInt(String(data.value));
    const [from, to] = [`${chainId}:${address}:${data.from}`, `${chainId}:${address}:${data.to}`];
    amounts.set(from, (amounts.get(from) ?? 0n) - value);
    amounts.set(to, (amounts.get(to) ?? 0n) + value);
  }

  /** @param {FeedItem} item */
  function apply(item) {
    if (item.type === "reset") {
      amounts.clear();
      applied = [];
    } else if (item.type === "row") {
      const { chainId, token, holder, amount } = item.data;
      amounts.set(`${chainId}:${token}:${holder}`, BigInt(String(amount)));
    } else if (item.type === "undo") {
      const isUndone = (/** @type {FeedEvent} */ event) =>
        event.chainId === item.chainId && event.blockNumber > item.afterBlock;
      for (const event of applied.filter(isUndone)) move(event, -1n);
      applied = applied.filter((event) => !isUndone(event));
    } else if (item.kind === "erc20.transfer") {
      move(item, 1n);
      applied.push(item);
    }
  }

  return { amounts, apply };
}
