// What a plain game tells simulate of itself: its schema, its first rows, and what was inferred.

import type { PlainGame } from 'simulate';
import { COLLECTION, spawnWith } from './plain.ts';
import { type Input, readInputs } from './plain_inputs.ts';
import { type Field, type Plan, Planner, fieldsOf, requireFit } from './plain_plan.ts';
import { type Axes, findVector, isPerStep } from './plain_pose.ts';
import { rehearse } from './plain_rehearsal.ts';
import { Mistake, type Shape, type Synced } from './plain_shape.ts';
import { makeSpawnable, readKinds } from './plain_spawnable.ts';
import { type Codec, encode, knownTexts, shown, words } from './plain_values.ts';
import { working } from './watchdog.ts';

/** How many results of spawn the rooms take their players from. So many players of a run all start differently. */
const SPAWNS = 1024;
/** After so many equal results, spawn is taken to be constant. */
const EQUAL_SPAWNS = 32;
const DEFAULT_EPSILON = 0.01;

export const PLAIN_EXPORTS = ['inputs', 'synced', 'position', 'velocity', 'spawnable'];

export function isPlain(exports: Record<string, any>): boolean {
  return exports.world === undefined && typeof exports.spawn === 'function' && typeof exports.step === 'function';
}

export interface Inferred {
  /** The Go type `plainDescription`. */
  plain: { plan: Plan; patterns: object; spawns: string[][]; solitary: boolean; legend: object };
  schema: object[];
  epsilon: unknown;
  notes: string[];
}

/** Throws a Mistake if the game cannot be played as it is. */
export function inferPlain(exports: Record<string, any>, file: string): Inferred {
  const game = exports as PlainGame;
  const dt = typeof game.timestep === 'number' && game.timestep > 0 ? game.timestep : 1 / 60;
  const [inputs, synced] = [readInputs(game.inputs ?? {}), readSynced(game.synced)];
  const kinds = readKinds(game.spawnable);
  const kindsSynced = new Map(kinds.map(([name, kind]) => [name, about(name, () => readSynced(kind.synced))]));
  const { shape, readsOthers, spawnable } = rehearse(game, inputs, synced, kindsSynced, dt);
  // A step that declares the context may read `others` only now and then. One of (...args) has a length of 0.
  const solitary = kinds.length === 0 && !readsOthers && game.step.length >= 1 && game.step.length <= 3;
  const players = inferCollection(game, shape, synced, inputs, dt);
  const spawns = drawSpawns((seed) => spawnWith(game, seed), players.fields);
  const schema: object[] = [{ ...players.collection, name: COLLECTION, owned: true }];
  const notes = [`Inferred from ${file}: ${players.summary}.`, ...players.notes, ...cautions(players.position, inputs)];
  const plan: Plan = { root: players.root, inputs, texts: [], solitary };
  const carried = new Map([[COLLECTION as string, players.fields]]);
  let epsilon = epsilonByField(game.epsilon, players.fields, players.perStep);
  for (const [name, kind] of kinds) {
    about(name, () => {
      const made = inferCollection(kind, spawnable.get(name)!, kindsSynced.get(name), [], dt);
      // Room code may add a row too, and what it leaves out then has these values.
      const [first] = drawSpawns(() => makeSpawnable(game, name), made.fields);
      const spawn = Object.fromEntries(made.fields.map((field, i) => [field.name, { min: Number(first[i]), max: Number(first[i]) }]));
      schema.push({ ...made.collection, name, spawnable: true, predicted: kind.predicted === true, spawn });
      notes.push(`Inferred for its ${name}: ${made.summary}.`, ...made.notes.map((note) => `In ${name}: ${note.replace('The player', 'the object')}`));
      (plan.spawnable ??= {})[name] = made.root;
      carried.set(name, made.fields);
      // A key serves every collection, so the players' fields keep their limits.
      epsilon = epsilonByField(epsilon, made.fields.filter((field) => !players.fields.some((own) => own.name === field.name)), made.perStep);
    });
  }
  plan.texts = knownTexts();
  const patterns = Object.fromEntries(inputs.map((input) => [input.name, input.pattern]));
  return { plain: { plan, patterns, spawns, solitary, legend: legendOf(carried) }, schema, epsilon, notes };
}

/** As the Go type `layout.Legend`, from the fields of each collection. */
function legendOf(carried: Map<string, Field[]>): object {
  const named = (fields: Field[], ...codecs: Codec[]): string[] => fields.filter((field) => codecs.includes(field.codec)).map((field) => field.name);
  return {
    hashed: Object.fromEntries([...carried].map(([name, fields]) => [name, named(fields, 'text')])),
    words: words(named([...carried.values()].flat(), 'text', 'any')),
  };
}

/** Words a mistake for a spawnable kind, and not for the player. */
function about<T>(kind: string, work: () => T): T {
  try {
    return work();
  } catch (thrown) {
    throw thrown instanceof Mistake ? new Mistake(`spawnable.${kind}: ${thrown.message.replaceAll('the player', 'the object')}`) : thrown;
  }
}

function inferCollection(named: Pick<PlainGame, 'position' | 'velocity'>, shape: Shape, synced: Synced, inputs: Input[], dt: number) {
  const planner = new Planner(synced);
  const root = planner.plan(shape);
  requireFit(root, inputs.length);
  const fields = fieldsOf(root);
  for (const input of inputs) if (fields.some((field) => field.name === input.name)) input.name = `input.${input.name}`;

  const position = findVector('position', named.position, fields);
  position.forEach((field, axis) => field && (field.channel = 'xyz'[axis]));
  const velocity = findVector('velocity', named.velocity, fields, position.filter(Boolean).length);
  const perStep = isPerStep(shape, position, velocity, dt);
  if (!perStep) velocity.forEach((field, axis) => field && (field.channel = `v${'xyz'[axis]}`));

  const collection = {
    fields: [...fields, ...inputs].map(({ name, type }) => ({ name, type })),
    body: Object.fromEntries(fields.flatMap(({ name, channel }) => (channel ? [[channel, name]] : []))),
    state: fields.filter((field) => !field.channel).map((field) => field.name),
    intents: inputs.map((input) => input.name),
  };
  return { root, fields, position, perStep: perStep ? velocity : [], collection, notes: planner.notes, summary: summary(fields, position, velocity, perStep, inputs, planner) };
}

function readSynced(given: unknown): Synced {
  if (given === undefined) return undefined;
  const entries = Array.isArray(given) || given instanceof Set ? [...given].map((path) => [path, true]) : typeof given === 'object' ? Object.entries(given ?? {}) : [];
  const sent = entries.filter(([, type]) => type !== false);
  if (sent.length === 0 || sent.some(([path]) => typeof path !== 'string' || path === '')) {
    throw new Mistake(`synced is ${shown(given)}; write a list of paths, such as ['pos', 'vel'], or their types, such as { pos: 'f32', vel: true }`);
  }
  return new Map(sent.map(([path, type]) => [path.replace(/\[(\d+)\]/g, '.$1'), type]));
}

/** Each row has a value for each field, as text, since JSON has no -0. */
function drawSpawns(spawn: (seed: number) => object, fields: Field[]): string[][] {
  const rows: string[][] = [];
  for (let seed = 0; seed < SPAWNS; seed++) {
    working();
    const player = spawn(seed);
    rows.push(fields.map(({ name, keys, codec, type, channel }) => {
      const held = keys.reduce((holder: any, key) => holder?.[key], player);
      const word = encode(codec, held, name);
      const value = Array.isArray(type) ? type.indexOf(word) : Number(word);
      if (Array.isArray(type) && value < 0) throw new Mistake(`spawn gives ${name} the value ${shown(held)}, which is not among its names in \`synced\``);
      if (Number.isNaN(value) || (channel && !Number.isFinite(held))) throw new Mistake(`spawn gives ${name} the value ${shown(held)}; give it a finite number`);
      return Object.is(value, -0) ? '-0' : String(value);
    }));
    if (rows.length === EQUAL_SPAWNS && new Set(rows.map(String)).size === 1) return rows.slice(0, 1);
  }
  return rows;
}

/** Lets a key such as `pos` stand for the fields under it. A velocity per step is held to the position's limit. */
function epsilonByField(given: unknown, fields: Field[], perStep: Axes): unknown {
  const keyed = typeof given === 'object' ? { ...given } : given === undefined ? {} : { default: given };
  const epsilon: Record<string, unknown> = keyed;
  for (const field of fields) {
    for (let length = field.keys.length - 1; length > 0; length--) epsilon[field.name] ??= epsilon[field.keys.slice(0, length).join('.')];
    if (perStep.includes(field)) epsilon[field.name] ??= epsilon.default ?? DEFAULT_EPSILON;
  }
  return epsilon;
}

function summary(fields: Field[], position: Axes, velocity: Axes, perStep: boolean, inputs: Input[], planner: Planner): string {
  const typed = ({ name, type, codec }: Field): string => {
    if (codec === 'text' || codec === 'any') return `${name} (${codec === 'text' ? 'string' : 'any'})`;
    return type === 'f64' ? name : `${name} (${typeof type === 'string' ? type : JSON.stringify(type)})`;
  };
  const clause = (label: string, items: string[], most = 64): string[] =>
    items.length === 0 ? [] : [`${label} ${items.slice(0, most).join(', ')}${items.length > most ? ` and ${items.length - most} more` : ''}`];
  const present = (axes: Axes): Field[] => axes.filter((field) => field !== undefined);
  const clauses = [
    ...clause('position', present(position).map(typed)),
    ...clause(perStep ? 'velocity per step' : 'velocity', present(velocity).map(typed)),
    ...clause('state', fields.filter((field) => !position.includes(field) && !velocity.includes(field)).map(typed)),
    ...clause('inputs', inputs.map((input) => input.name)),
    ...clause('not synced', planner.unsynced, 24),
    ...clause('shared and left alone', planner.shared, 12),
  ];
  return clauses.join('; ');
}

function cautions(position: Axes, inputs: Input[]): string[] {
  const notes = inputs.filter((input) => input.idle !== undefined).map(({ name, idle }) => `The input ${name} cannot be 0, so no input, or a behavior's 0, gives ${idle}.`);
  if (position.length === 0) notes.push("No position was found among the synced fields, so distances are not measured. Name it, as in `export const position = 'entity.pos'`.");
  if (inputs.length === 0) notes.push('The game has no `inputs`, so the bots press nothing. List them, as in `export const inputs = { steer: [-1, 0, 1] }`.');
  return notes;
}
