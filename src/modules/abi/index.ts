import type { AbiEvent } from "viem";
import { argumentKeys } from "../../abi/decode.ts";
import type { Emitter } from "../../chains/types.ts";
import { addresses, oneOrMany, text } from "../../declaration/fields.ts";
import { UserError } from "../../shared/errors.ts";
import { log } from "../../shared/log.ts";
import { defineModule, type Handler, type Module, type SourceContext } from "../module.ts";
import type { HistoryTable } from "../table.ts";
import { eventTable } from "./event-table.ts";
import { findEvents, loadEvents } from "./events.ts";
import { factoryContracts, factoryEmitter, factorySettings } from "./factory.ts";

function recordArguments(table: HistoryTable, abiEvent: AbiEvent): Handler {
  const keys = argumentKeys(abiEvent);
  const pairs = Object.keys(table.own).map((field, position) => [field, keys[position] as string] as const);
  return ({ event, record }) => {
    const values: Record<string, unknown> = {};
    for (const [field, key] of pairs) values[field] = event.args[key];
    return record(table, values);
  };
}

function selectEvents(abi: AbiEvent[], names: string[] | undefined, source: SourceContext): AbiEvent[] {
  if (names)
    return [...new Set(names.flatMap((name, i) => source.at(["events", i], () => findEvents(abi, name))))];
  const named = abi.filter(({ anonymous }) => !anonymous);
  for (const { name } of abi.filter(({ anonymous }) => anonymous)) {
    log.warn(`${source.name}: ${name} is an anonymous event and is not indexed.`);
  }
  if (named.length === 0)
    throw new UserError("every event of the ABI is anonymous, so there is nothing to index.");
  return named;
}

export const abi: Module = defineModule({
  name: "abi",
  settings: {
    abi: oneOrMany(text("A path or a signature."), "An ABI file, or a list of files and event signatures."),
    address: addresses("The contract's address, or a list of contracts.").optional(),
    factory: factorySettings.optional(),
    events: oneOrMany(text("A name or a signature."), "The events to index. The default is all.").optional(),
  },

  setUp({ abi: entries, address, factory, events }, source) {
    const abi = source.at(["abi"], () => loadEvents(entries, source));
    const emitter = source.at(["address"], (): Emitter => {
      if (address && !factory) return { addresses: address };
      if (factory && !address) return factoryEmitter(factory, abi, source);
      throw new UserError('give either "address" or "factory".');
    });
    const selected = source.at(["abi"], () => selectEvents(abi, events, source));
    const indexed = selected.map((event) => ({ event, table: eventTable(source.name, event, abi) }));
    return {
      tables: indexed.map(({ table }) => table),
      subscriptions: indexed.map(({ event, table }) => ({
        emitter,
        event,
        handler: recordArguments(table, event),
      })),
      contracts: factory ? factoryContracts(factory) : { addresses: address ?? [] },
    };
  },
});
