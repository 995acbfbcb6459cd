import type { AbiEvent, Address } from "viem";
import { z } from "zod";
import type { Emitter } from "../../chains/types.ts";
import { addresses, type Field, oneOrMany, text, wholeNumber } from "../../declaration/fields.ts";
import { UserError } from "../../shared/errors.ts";
import type { OwnContracts, SourceContext } from "../module.ts";
import { loadEvents, resolveEvent } from "./events.ts";

type FactorySettings = {
  address: Address[];
  event: string;
  abi?: string[];
  parameter?: string;
  startBlock?: number;
};

export const factorySettings: Field<FactorySettings> = z
  .strictObject({
    address: addresses("The factory's address, or a list of factories."),
    event: text("The event that announces a child: its full signature, or its name in the ABI."),
    abi: oneOrMany(
      text("A path or a signature."),
      "The factory's ABI, when `event` is only a name.",
    ).optional(),
    parameter: text("The argument that holds the child's address, by name or by position from 0.").optional(),
    startBlock: wholeNumber(
      "Where to start looking for children, when that is before the source starts.",
    ).optional(),
  })
  .meta({ description: "Follows every contract that this factory announces." });

function childPosition(event: AbiEvent, parameter: string | undefined): number {
  const candidates = event.inputs.flatMap(({ type, name }, position) =>
    type === "address" ? [{ position, label: name || String(position) }] : [],
  );
  const [child, another] = candidates.filter(
    ({ label, position }) => parameter === undefined || parameter === label || parameter === String(position),
  );
  if (child && !another) return child.position;
  if (candidates.length === 0)
    throw new UserError(`${event.name} has no address argument. Name another event.`);
  const labels = candidates.map(({ label }) => label).join(", ");
  throw new UserError(`say which address argument of ${event.name} is the child. Use one of: ${labels}.`);
}

/** Children are younger than their factory, so only it can have been deployed too early. */
export const factoryContracts = ({ address, startBlock }: FactorySettings): OwnContracts => ({
  addresses: address,
  start: startBlock === undefined ? undefined : { block: startBlock, setting: ["factory", "startBlock"] },
});

export function factoryEmitter(
  factory: FactorySettings,
  childAbi: AbiEvent[],
  source: SourceContext,
): Emitter {
  const { abi: entries, startBlock = source.startBlock } = factory;
  const abi = entries ? source.at(["factory", "abi"], () => loadEvents(entries, source)) : childAbi;
  const event = source.at(["factory", "event"], () => resolveEvent(abi, factory.event));
  const position = source.at(["factory", "parameter"], () => childPosition(event, factory.parameter));
  source.at(["factory", "startBlock"], () => {
    if (source.autoStart && factory.startBlock !== undefined)
      throw new UserError("the source's startBlock is auto, which finds this block too. Remove it.");
    if (startBlock > source.startBlock)
      throw new UserError("it is after the source's startBlock. Lower or remove it.");
  });
  return { factory: { addresses: factory.address, event, position, startBlock } };
}
