// One value of a plain game's player, as a row carries it.

import { inspect } from 'node:util';
import { manifest } from './program.ts';

/**
 * How a value travels. `word` is a boolean or a listed name, which the schema's own type carries.
 * `flag` is a boolean in a numeric type, `text` any short string, and `any` a value of more than one type.
 */
export type Codec = 'number' | 'word' | 'flag' | 'text' | 'any';

export const MAX_TEXT = 64;
const MAX_TEXTS = 1 << 16;

/** What is not a finite number travels as a multiple of this, which an f32 holds exactly and no game reaches. */
export const RESERVED = 2 ** 120;
const SPECIALS: unknown[] = [Infinity, -Infinity, null, undefined, false, true, NaN];
/** In an `any` field, a string's hash is counted in these, below -RESERVED. */
const TEXT_UNIT = 2 ** 80;

const hashes = new Map<string, number>([['', 0]]);
const texts = new Map<number, string>([[0, '']]);

/** FNV-1a. A string's number then depends on nothing else, so recordings outlast edits to the game. */
export function hash(text: string): number {
  let sum = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) sum = Math.imul(sum ^ text.charCodeAt(i), 0x01000193);
  return sum >>> 0;
}

export const knownTexts = (): string[] => [...hashes.keys()];

export const shown = (value: unknown): string => inspect(value, { depth: 0, maxStringLength: 40, maxArrayLength: 4, breakLength: Infinity });

/** Ends the run, since a row that held anything else would restore the wrong value. */
export function refuse(path: string, value: unknown, was: string): never {
  throw new TypeError(`the player's ${path} changed type: it was ${was}, and is now ${shown(value)}. Keep it to one type, or leave it out of \`synced\``);
}

function hashOf(text: string, path: string): number {
  let found = hashes.get(text);
  if (found !== undefined) return found;
  if (text.length > MAX_TEXT) refuse(path, text, `a string of at most ${MAX_TEXT} characters`);
  if (hashes.size === MAX_TEXTS) throw new RangeError(`the player's ${path} has held over ${MAX_TEXTS} different strings. Use a number, or leave it out of \`synced\``);
  hashes.set(text, (found = hash(text)));
  texts.set(found, text);
  return found;
}

let searchedCode = false;

/** A string that another process made is one that the rehearsal met, or is written in the game's code. */
function textOf(code: number, path: string): string {
  if (!texts.has(code) && !searchedCode) {
    searchedCode = true;
    const quoted = manifest.code.match(new RegExp(`(?<=["'\`])[^"'\`\\n]{1,${MAX_TEXT}}(?=["'\`])`, 'g')) ?? [];
    for (const text of [...quoted.map(unescaped), ...(manifest.plain?.texts ?? [])]) texts.set(hash(text), text);
  }
  const text = texts.get(code);
  if (text !== undefined) return text;
  throw new RangeError(`the player's ${path} was sent as a string that this side has never made. If the step does not need it, as with an id or a name, leave it out of \`synced\`. Otherwise list its values, as in synced = { '${path}': ['walk', 'swim'] }, or use a number`);
}

/** The bundler writes what is not ASCII as escapes. */
const unescaped = (literal: string): string =>
  literal.replace(/\\x(\w\w)|\\u(\w{4})/g, (_escape, short?: string, long?: string) => String.fromCharCode(parseInt(short ?? long!, 16)));

const special = (value: unknown): number => RESERVED * (1 + SPECIALS.findIndex((each) => Object.is(each, value)));

export function encode(codec: Codec, value: unknown, path: string): number | boolean | string {
  switch (codec) {
    case 'number':
      // NaN goes through, to be reported as a fault.
      if (typeof value !== 'number') refuse(path, value, 'a number');
      return Math.abs(value) === Infinity ? special(value) : value;
    case 'word':
      return typeof value === 'boolean' || typeof value === 'string' ? value : refuse(path, value, 'a boolean or a listed name');
    case 'flag':
      return typeof value === 'boolean' ? Number(value) : refuse(path, value, 'a boolean');
    case 'text':
      return typeof value === 'string' ? hashOf(value, path) : refuse(path, value, 'a string');
    case 'any':
      if (typeof value === 'string') return -RESERVED - hashOf(value, path) * TEXT_UNIT;
      return Number.isFinite(value) ? (value as number) : special(value) || refuse(path, value, 'a number, boolean, string, null or undefined');
  }
}

/** The first strings that the rehearsal met at each path. */
const met = new Map<string, Set<string>>();
const MAX_MET = 64;

export function meet(path: string, text: string): void {
  const known = met.get(path) ?? new Set();
  if (known.size < MAX_MET && text.length <= MAX_TEXT) met.set(path, known.add(text));
}

/** As the Go type `layout.Word`: the numbers that stand for the specials, and for the strings met at some paths. */
export function words(paths: string[]): { value: number; text: string }[] {
  const known = new Set([...paths.flatMap((path) => [...(met.get(path) ?? [])]), ...knownTexts()]);
  const strings = [...known].flatMap((text) => (['text', 'any'] as const).map((codec) => ({ value: encode(codec, text, '') as number, text: JSON.stringify(text) })));
  return [...SPECIALS.map((value) => ({ value: special(value), text: String(value) })), ...strings];
}

export function decode(codec: Codec, value: number, path: string): unknown {
  if (codec === 'word') return value;
  if (codec === 'flag') return value !== 0;
  if (codec === 'text') return textOf(value, path);
  const index = value / RESERVED - 1;
  if (index >= 0 && Number.isInteger(index) && index < SPECIALS.length) return SPECIALS[index];
  return codec === 'any' && value <= -RESERVED ? textOf((-value - RESERVED) / TEXT_UNIT + 0, path) : value;
}
