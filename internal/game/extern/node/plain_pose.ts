// Finding a plain game's position and velocity among its fields.

import type { Field } from './plain_plan.ts';
import { Mistake, type Shape } from './plain_shape.ts';
import { shown } from './plain_values.ts';

/** A vector's fields for x, y and z. It may lack some. */
export type Axes = (Field | undefined)[];

/** The usual names, likeliest first. The empty one finds a bare x, y and z. */
const NAMES = {
  position: ['position', 'pos', '', 'location', 'loc', 'translation', 'origin', 'center', 'p'],
  velocity: ['velocity', 'vel', 'v', 'linearvelocity', 'linvel', 'speed', 'd'],
};
const AXES = ['x', 'y', 'z'];

const spelled = (key: string): string => key.toLowerCase().replace(/^m_|[_#]/g, '');

/** The axis of a field in a vector of some name: `pos.x`, `pos.0`, `posX`, `xPos`, or `pos` alone. It is -1 for none. */
function axisOf({ keys }: Field, name: string): { axis: number; within: string } {
  const [last, parent] = [spelled(keys.at(-1)!), spelled(keys.at(-2) ?? '')];
  const holder = keys.slice(0, -1).join('.');
  const nested = name !== '' && parent === name ? AXES.findIndex((axis, i) => last === axis || last === String(i)) : -1;
  const flat = AXES.findIndex((axis) => last === name + axis || last === axis + name);
  // A bare x belongs to a position only if its object is not some other vector.
  if (name === '' && Object.values(NAMES).some((names) => parent !== '' && names.includes(parent))) return { axis: -1, within: holder };
  return { axis: nested >= 0 ? nested : flat >= 0 || !/^(pos|vel)/.test(name) || last !== name ? flat : 0, within: holder };
}

/** Finds the vector at an exported path, or else the shallowest that has a usual name. */
export function findVector(what: keyof typeof NAMES, exported: unknown, fields: Field[]): Axes {
  const numbers = fields.filter((field) => field.codec === 'number' && !field.channel);
  if (typeof exported === 'string') return vectorAt(what, exported, numbers);
  const found = new Map<string, { axes: Axes; rank: number }>();
  NAMES[what].forEach((name, order) => {
    for (const field of numbers) {
      const { axis, within } = axisOf(field, name);
      if (axis < 0) continue;
      const depth = field.keys.length - (spelled(field.keys.at(-2) ?? '') === name && name !== '' ? 1 : 0);
      const vector = found.get(`${within} ${name}`) ?? { axes: [], rank: depth * NAMES[what].length + order + (name === '' && depth > 1 ? 1000 : 0) };
      found.set(`${within} ${name}`, vector);
      vector.axes[axis] ??= field;
    }
  });
  return [...found.values()].sort((a, b) => a.rank - b.rank)[0]?.axes ?? [];
}

function vectorAt(what: string, path: string, numbers: Field[]): Axes {
  const at = (name: string): Field | undefined => numbers.find((field) => field.name === name);
  const axes = at(path) ? [at(path)] : AXES.map((axis, i) => at(`${path}.${axis}`) ?? at(`${path}.${i}`) ?? at(`${path}.${axis.toUpperCase()}`));
  if (axes.some(Boolean)) return axes;
  const known = numbers.slice(0, 30).map((field) => field.name);
  throw new Mistake(`${what} is ${shown(path)}, but no synced number or vector has that path; the synced numbers are ${known.join(', ') || 'none'}`);
}

/** Whether a velocity moved its position by about itself in each step. A pose's is per second. */
export function isPerStep(root: Shape, position: Axes, velocity: Axes, dt: number): boolean {
  const axis = AXES.findIndex((_, i) => position[i] && velocity[i]);
  if (axis < 0) return false;
  const [places, speeds] = [position[axis]!, velocity[axis]!].map(({ keys }) => keys.reduce((shape, key) => shape.children.get(key)!, root).trail);
  const seconds = speeds.slice(1).flatMap((speed, i) => (speed !== 0 && places[i + 1] !== places[i] ? Math.abs((places[i + 1] - places[i]) / speed) : []));
  // The median ignores teleports and walls. The root of dt lies midway between dt and 1.
  return seconds.sort((a, b) => a - b)[seconds.length >> 1] > Math.sqrt(dt);
}
