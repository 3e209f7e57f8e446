// Finding a plain game's position and velocity among its fields.

import type { Field } from './plain_plan.ts';
import { MAX_DEPTH, Mistake, type Shape } from './plain_shape.ts';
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

/** A field's axis in a vector of some name, as in `pos.x`, `pos.0`, `posX` or `xPos`, and how deep that vector lies. */
function locate({ keys }: Field, name: string): { axis: number; depth: number } | undefined {
  const [last, parent] = [spelled(keys.at(-1)!), spelled(keys.at(-2) ?? '')];
  const nested = name !== '' && parent === name ? AXES.findIndex((axis, i) => last === axis || last === String(i)) : -1;
  if (nested >= 0) return { axis: nested, depth: keys.length - 1 };
  // A lone number, or an x inside some object, is the last resort: it may be a place in a race, or an aim.
  if (last === name && /^(pos|vel)/.test(name)) return { axis: 0, depth: keys.length + 2 * MAX_DEPTH };
  const flat = AXES.findIndex((axis) => last === name + axis || (name.length > 1 && last === axis + name));
  if (flat < 0 || (name === '' && NAMES.velocity.includes(parent))) return undefined;
  return { axis: flat, depth: keys.length + (name === '' && keys.length > 1 ? MAX_DEPTH : 0) };
}

/** Finds the vector at an exported path, or else the shallowest that has a usual name. A lone number will do only in one dimension. */
export function findVector(what: keyof typeof NAMES, exported: unknown, fields: Field[], dimensions = 1): Axes {
  const numbers = fields.filter((field) => field.codec === 'number' && !field.channel);
  if (exported !== undefined) return vectorAt(what, String(exported), numbers);
  const found = new Map<string, { axes: Axes; depth: number }>();
  for (const name of NAMES[what]) {
    for (const field of numbers) {
      const place = locate(field, name);
      if (!place) continue;
      const key = [...field.keys.slice(0, -1), name, place.depth].join();
      if (!found.has(key)) found.set(key, { axes: [], depth: place.depth });
      found.get(key)!.axes[place.axis] ??= field;
    }
  }
  const usable = [...found.values()].filter(({ depth }) => depth <= 2 * MAX_DEPTH || dimensions <= 1);
  return usable.sort((a, b) => a.depth - b.depth)[0]?.axes ?? [];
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
