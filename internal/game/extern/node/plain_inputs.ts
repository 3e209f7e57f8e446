// A plain game's `inputs`: the intents that they become, and the object that `step` gets.

import { Mistake } from './plain_shape.ts';
import { shown } from './plain_values.ts';

export interface Input {
  keys: string[];
  /** The intent's name. */
  name: string;
  type: unknown;
  /** As a scenario's `behavior` would have it. */
  pattern: { choose?: number[]; between?: number[] };
  /** The values by index, where they are not numbers, booleans or names. */
  values?: unknown[];
  /** What stands for no input, where 0 is out of the input's range. */
  idle?: number;
}

const FORMS = 'a list of values, such as [-1, 0, 1], or a range, such as { between: [-1, 1] }';
const PATTERN_KEYS = ['choose', 'between', 'press', 'seek'];
const MAX_DEPTH = 4;

export function readInputs(given: unknown, keys: string[] = []): Input[] {
  const path = ['inputs', ...keys].join('.');
  if (typeof given !== 'object' || given === null || keys.length > MAX_DEPTH || (keys.length === 0 && Array.isArray(given))) {
    throw new Mistake(`${path} is ${shown(given)}; write ${keys.length > 0 ? FORMS : 'an object, such as { steer: [-1, 0, 1] }'}`);
  }
  const pattern: Record<string, unknown> = Array.isArray(given) ? { choose: given } : { ...given };
  // An input may itself be called `press` or `seek`, and then holds a list or an object.
  const isPattern = keys.length > 0 && PATTERN_KEYS.some((key) => key in pattern && (key === 'choose' || key === 'between' || !Array.isArray(pattern[key])));
  if (!isPattern) return Object.entries(pattern).flatMap(([key, value]) => readInputs(value, [...keys, key]));
  const input: Input = { keys, name: keys.join('.'), type: 'press' in pattern ? 'bool' : 'f64', pattern };
  if ('choose' in pattern) typeChoices(input, pattern.choose, path);
  const range = input.pattern.choose ?? input.pattern.between ?? [0];
  if (!Array.isArray(range) || !range.every(Number.isFinite)) throw new Mistake(`${path} is ${shown(range)}; write ${FORMS}`);
  if (typeof input.type === 'string' && input.type !== 'bool' && (range.every((value) => value > 0) || range.every((value) => value < 0))) input.idle = range[0];
  return [input];
}

function typeChoices(input: Input, values: unknown, path: string): void {
  if (!Array.isArray(values) || values.length === 0) throw new Mistake(`${path} is ${shown(values)}; write ${FORMS}`);
  if (values.every((value) => typeof value === 'number')) {
    const bits = [8, 16, 32].find((size) => values.every((value) => Number.isInteger(value) && Math.abs(value) < 2 ** (size - 1)));
    input.type = bits ? `i${bits}` : 'f64';
  } else if (values.every((value) => typeof value === 'boolean')) {
    [input.type, input.pattern.choose] = ['bool', values.map(Number)];
  } else {
    const distinct = [...new Set<unknown>(values)];
    input.pattern.choose = values.map((value) => distinct.indexOf(value));
    if (distinct.length <= 256 && distinct.every((value) => typeof value === 'string' && /^[a-z_][\w-]*$/i.test(value) && !/^(inf|infinity|nan)$/i.test(value))) {
      input.type = distinct;
    } else if (distinct.every(isData)) {
      [input.type, input.values] = ['u16', distinct];
    } else {
      throw new Mistake(`${path} may list only what JSON can hold: numbers, booleans, strings, null, and plain objects of those`);
    }
  }
}

function isData(value: unknown): boolean {
  if (typeof value !== 'object') return ['string', 'boolean'].includes(typeof value) || Number.isFinite(value);
  return value === null || ((Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype) && Object.values(value).every(isData));
}

/** Compiles what turns a record of intents into a new input object, which the game may keep or change. */
export function inputReader(inputs: Input[]): (record: Record<string, unknown>) => object {
  const leaf = ({ name, values, idle }: Input): string => {
    const read = `record[${JSON.stringify(name)}]`;
    if (values) return `${JSON.stringify(values)}[${read}]`;
    return idle === undefined ? read : `${read} || ${idle}`;
  };
  const literal = (members: Input[], depth: number): string => {
    if (members[0]?.keys.length === depth) return leaf(members[0]);
    const keys = [...new Set(members.map((input) => input.keys[depth]))];
    return `{${keys.map((key) => `${JSON.stringify(key)}: ${literal(members.filter((input) => input.keys[depth] === key), depth + 1)}`).join(', ')}}`;
  };
  return new Function('record', `return ${literal(inputs, 0)};`) as (record: Record<string, unknown>) => object;
}

/** Draws one value of an input, as a record holds it. */
export function drawInput({ type, pattern: { choose, between = [0, 1] } }: Input, random: () => number): unknown {
  const value = choose ? choose[Math.floor(random() * choose.length)] : between[0] + random() * (between[1] - between[0]);
  if (Array.isArray(type)) return type[value];
  return type === 'bool' ? value >= 0.5 : value;
}
