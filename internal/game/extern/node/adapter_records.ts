// An adapter's records, which may be nested, as the numbers of the schema's fields.

import { inspect } from 'node:util';
import type { AdapterSnapshot } from 'simulate';
import { Message, tell } from './adapter_pipe.ts';
import { die, dieOf, here } from './fault.ts';
import type { reply } from './pipe.ts';
import { inputReader } from './plain_inputs.ts';
import { type Plan, fieldsOf } from './plain_plan.ts';
import { type Codec, encode } from './plain_values.ts';
import { type Words, fromGame, toGame, wordsOf } from './schema.ts';

export interface Field {
  name: string;
  type: string;
}

/** A collection, as the Go type `world.Collection` writes it. */
export interface Declared {
  name: string;
  owned?: boolean;
  fields: Field[];
  intents?: string[];
}

interface Column {
  name: string;
  path: string[];
  words: Words;
  /** How a plain game carries what is not a number. */
  codec?: Codec;
  intent: boolean;
}

/** How long bots may see rows with none of their own, as they might in a lobby. */
const OWN_ROW_PATIENCE_MS = 5000;

const shown = (value: unknown): string => inspect(value, { depth: 0, breakLength: Infinity, maxStringLength: 40, maxArrayLength: 8 }).slice(0, 200);

function reject(mistake: string, kind: 'crash' | 'non-finite' = 'crash'): never {
  // Under the adapter's own line, the stack has only its socket library's frames.
  return die(kind, { message: `the adapter's snapshot ${mistake}`, ...here(), stack: '' });
}

/** Returns what makes the `input` of one step from its values. */
export function inputMaker(fields: Field[], plain: Plan | null): (values: number[]) => object {
  const words = fields.map(({ type }) => wordsOf(type));
  const nest = plain ? inputReader(plain.inputs) : (record: object) => record;
  return (values) => {
    const record: Record<string, unknown> = {};
    for (let i = 0; i < fields.length; i++) record[fields[i].name] = toGame(words[i], values[i]);
    return nest(record);
  };
}

/** Checks snapshots and sends them. A mistake is found while the adapter's line is still on the stack. */
export class Snapshots {
  private readonly collections: { name: string; owned: boolean; columns: Column[] }[];

  /** When the first row came, until any bot has seen its own. */
  private ownlessSince: number | undefined;
  private ownSeen = false;

  constructor(schema: Declared[], plain: Plan | null, private readonly numbered: boolean) {
    this.collections = schema.map(({ name, owned = false, fields, intents = [] }, index) => {
      const part = index === 0 ? plain?.root : plain?.spawnable?.[name];
      const inferred = part ? fieldsOf(part) : [];
      const columns = fields.map(({ name, type }): Column => {
        const known = inferred.find((field) => field.name === name);
        return { name, path: known?.keys ?? name.split('.'), words: wordsOf(type), codec: known?.codec, intent: intents.includes(name) };
      });
      return { name, owned, columns };
    });
  }

  /** `sent` is the bot's last `seq`. */
  send(bot: number, snapshot: AdapterSnapshot, sent: number): void {
    try {
      if (typeof snapshot?.rows !== 'object' || snapshot.rows === null) reject(`has no rows; give { ${this.numbered ? 'step' : 'ack'}, me, rows: { ${this.collections[0].name}: ... } }`);
      const label = this.numbered ? stepOf(snapshot) : ackOf(snapshot, sent);
      this.writeRows(tell(Message.Snapshot).u32(bot).f64(label).u32(snapshot.bytes ?? 0), snapshot);
    } catch (thrown) {
      dieOf(thrown); // the adapter's own code must not catch it, with a message half written
    }
  }

  private writeRows(out: typeof reply, { me, rows }: AdapterSnapshot): void {
    const own = String(me);
    this.collections.forEach(({ name, owned, columns }, index) => {
      const records: any = rows[name];
      if (owned && me == null) reject("has no me; give the id of the bot's own row");
      if (owned && records == null) reject(`has no rows.${name}, where the bot's own row is; it has ${shown(Object.keys(rows))}`);
      const write = (record: any, key: unknown): void => {
        const id = String(key);
        if (owned && !this.ownSeen) this.seekOwn(own, id, name);
        out.u32(index).u32(Number(owned && id === own)).text(id);
        for (const column of columns) out.f64(valueOf(record, column, name, id));
      };
      if (Array.isArray(records)) for (const record of records) write(record, record?.id ?? reject(`has a list for rows.${name}, so each record needs an id`));
      else if (typeof records?.forEach === 'function') records.forEach(write);
      else for (const id in records) write(records[id], id);
    });
  }

  private seekOwn(own: string, id: string, collection: string): void {
    this.ownSeen = id === own;
    if (!this.ownSeen && performance.now() - (this.ownlessSince ??= performance.now()) > OWN_ROW_PATIENCE_MS) {
      reject(`has ${shown(own)} for me, and rows.${collection} has only ids such as ${shown(id)}; give the id of the bot's own row`);
    }
  }
}

function valueOf(record: any, { name, path, words, codec, intent }: Column, collection: string, id: string): number {
  let value = record;
  for (const key of path) value = value?.[key];
  if (value === undefined) value = record?.[name];
  if (typeof value === 'number' && Number.isFinite(value)) return value;
  if (typeof value === 'boolean' && codec !== 'any') return Number(value);
  if (typeof value === 'string' && words) return fromGame(words, value, name);
  // Few servers send a player's inputs back, and nothing is judged by them.
  if (intent) return 0;
  const carried = codec === 'any' || (codec === 'text' && typeof value === 'string') || (codec === 'number' && (value === Infinity || value === -Infinity));
  if (carried && !Number.isNaN(value)) return encode(codec, value, name) as number;
  const place = `rows.${collection}[${shown(id)}].${name}`;
  if (value === undefined) reject(`has no ${place}; the record is ${shown(record?.toJSON?.() ?? record)}${codec ? '. If the server does not send it, leave it out of `synced`' : ''}`);
  if (value === null || typeof value === 'number') reject(`has ${value} for ${place}${value === null ? ', which is how JSON carries NaN' : ''}`, 'non-finite');
  return reject(`has ${shown(value)} for ${place}, which must be a number`);
}

const isCount = (value: unknown): value is number => Number.isSafeInteger(value) && (value as number) >= 0;

function stepOf({ step, ack }: AdapterSnapshot): number {
  if (step === undefined && ack !== undefined) reject('has an ack and no step; say how the server takes inputs, with server.inputs: queue or newest');
  return isCount(step) ? step : reject(`has ${shown(step)} for step, which must be the number of the server's last step`);
}

function ackOf({ ack }: AdapterSnapshot, sent: number): number {
  if (!isCount(ack)) reject(`has ${shown(ack)} for ack, which must be the seq of the last input that the server applied, or 0 before any`);
  return ack <= sent ? ack : reject(`has the ack ${ack}, which was never sent: this bot's last seq is ${sent}`);
}
