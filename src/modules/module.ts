import type { AbiEvent, Address, GetEventArgs, Hex } from "viem";
import type { z } from "zod";
import type { EventArguments } from "../abi/decode.ts";
import type { Emitter } from "../chains/types.ts";
import type { Path } from "../declaration/document.ts";
import type { ModuleSettings } from "../declaration/source.ts";
import type { Columns, HistoryTable, Row, StateTable, Table } from "./table.ts";

/** All that a handler learns about an event. Each value came from the chain; hex is in lower case. */
export type ChainEvent<Args = EventArguments> = {
  args: Args;
  source: string;
  chainId: number;
  address: Address;
  blockNumber: number;
  blockHash: Hex;
  timestamp: number;
  txHash: Hex;
  logIndex: number;
};

/** Rows are scoped to the event's chain. */
export type State = {
  /** Creates or replaces the row. */
  set<K extends Columns, C extends Columns>(
    table: StateTable<K, C>,
    key: Row<K>,
    values: Row<C>,
  ): Promise<void>;
  /** Adds to each column of the row, which starts at zero. */
  add<K extends Columns, C extends Record<string, "bigint">>(
    table: StateTable<K, C>,
    key: Row<K>,
    amounts: Row<C>,
  ): Promise<void>;
};

export type HandlerContext<Args = EventArguments> = {
  event: ChainEvent<Args>;
  /** Writes the event's row. The common columns are filled in. */
  record<C extends Columns>(table: HistoryTable<C>, values: Row<C>): Promise<void>;
  state: State;
};

export type Handler<Args = EventArguments> = (context: HandlerContext<Args>) => Promise<void>;

export type Subscription = { emitter: Emitter; event: AbiEvent; handler: Handler };

/** The contracts whose whole history the tables need. One that many projects share is left out. */
export type OwnContracts = {
  addresses: Address[];
  /** Where they are read from, and the setting that says so, when that is not the source's `startBlock`. */
  start?: { block: number; setting: Path };
};

export type SetUp = { tables: Table[]; subscriptions: Subscription[]; contracts: OwnContracts };

export type SourceContext = {
  name: string;
  startBlock: number;
  autoStart: boolean;
  /** The absolute form of a path in the declaration. `tidemark dev` watches every path that passes here. */
  resolveFile(path: string): string;
  /** Runs `read`, and reports a UserError from it on the line of this setting. */
  at<T>(setting: Path, read: () => T): T;
};

export type Module<Settings extends ModuleSettings = ModuleSettings> = {
  name: string;
  settings: Settings;
  /** Called for each source, and again once `startBlock: auto` is resolved. Sources that return the same table share it. */
  setUp(settings: z.output<z.ZodObject<Settings>>, source: SourceContext): SetUp;
};

export const defineModule = <Settings extends ModuleSettings>(module: Module<Settings>): Module => module;

/** A handler for any of the ABI's events, with its arguments typed from the ABI. */
export type Handlers<Abi extends readonly AbiEvent[]> = {
  [Name in Abi[number]["name"]]?: Handler<
    GetEventArgs<Abi, Name, { EnableUnion: false; IndexedOnly: false; Required: true }>
  >;
};

export function subscribe<const Abi extends readonly AbiEvent[]>(
  abi: Abi,
  emitter: Emitter,
  handlers: Handlers<Abi>,
): Subscription[] {
  return abi.flatMap((event) => {
    const handler = (handlers as Record<string, Handler | undefined>)[event.name];
    return handler ? [{ emitter, event, handler }] : [];
  });
}
