import type { AbiEvent } from "viem";
import { checkEvents, readAbiFile } from "../../abi/file.ts";
import { parseSignatures, signatureOf } from "../../abi/signature.ts";
import { groupBy } from "../../shared/collections.ts";
import { UserError } from "../../shared/errors.ts";
import { suggest } from "../../shared/suggest.ts";
import type { SourceContext } from "../module.ts";

const isSignature = (entry: string): boolean => /^[\w$\s]+[({].*[)}](\s+anonymous)?;?$/s.test(entry);

const indexedPositions = ({ inputs }: AbiEvent): number[] =>
  inputs.flatMap(({ indexed }, i) => (indexed ? [i] : []));

/** The events of ABI files and inline signatures. One that several of them hold counts once. */
export function loadEvents(entries: string[], source: SourceContext): AbiEvent[] {
  const signatures = entries.filter(isSignature);
  const events = [
    ...entries
      .filter((entry) => !isSignature(entry))
      .flatMap((path) => readAbiFile(source.resolveFile(path))),
    ...(signatures.length > 0 ? checkEvents(parseSignatures(signatures)) : []),
  ];
  // A log shows only its signature and its number of topics.
  const alike = groupBy(events, (event) =>
    [signatureOf(event), indexedPositions(event).length, event.anonymous].join(),
  );
  return [...alike.values()].map(([event, ...twins]) => {
    if (twins.every((twin) => indexedPositions(twin).join() === indexedPositions(event).join())) return event;
    throw new UserError(
      `${signatureOf(event)} appears with different indexed arguments, and logs cannot tell which is meant. Remove one.`,
    );
  });
}

/** The events with this name, or the one with this signature. */
export function findEvents(abi: AbiEvent[], wanted: string): AbiEvent[] {
  const signature = isSignature(wanted) ? parseSignatures([wanted]).map(signatureOf)[0] : undefined;
  const found = abi.filter((event) => (signature ? signatureOf(event) === signature : event.name === wanted));
  if (found.length === 0) {
    const choices = new Set(abi.map((event) => (signature ? signatureOf(event) : event.name)));
    throw new UserError(`the ABI has no event "${wanted}". ${suggest(wanted, [...choices])}`);
  }
  if (found.some(({ anonymous }) => anonymous)) {
    throw new UserError(`${wanted} is anonymous, so its logs do not say which event they are. Leave it out.`);
  }
  return found;
}

/** One event, given as a full signature or by its name in the ABI. */
export function resolveEvent(abi: AbiEvent[], wanted: string): AbiEvent {
  const [event, overload] = isSignature(wanted)
    ? checkEvents(parseSignatures([wanted]))
    : findEvents(abi, wanted);
  if (!event || overload) throw new UserError(`${wanted} is overloaded. Write its full signature.`);
  return event;
}
