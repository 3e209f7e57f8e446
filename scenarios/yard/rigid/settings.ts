import { vec, type Vec3 } from './math.js';

/** Values that hold for a whole scene. */
export interface Settings {
  /** In units per second squared. */
  gravity: Vec3;
  /** The linear speed below which a body may sleep, in units per second. */
  sleepSpeed: number;
  /** Entry a has bit b set when groups a and b pass through each other. */
  ignores: readonly number[];
}

export const DEFAULT_SETTINGS: Readonly<Settings> = { gravity: vec(0, -9.81, 0), sleepSpeed: 0.6, ignores: [] };

/** Rapier has 16 collision groups. */
const GROUPS = 16;

/** Builds Settings.ignores from the pairs of groups that pass through each other. */
export function ignoring(...pairs: [number, number][]): number[] {
  const ignores = new Array<number>(GROUPS).fill(0);
  for (const [a, b] of pairs) {
    ignores[checked(a)] |= 1 << checked(b);
    ignores[b] |= 1 << a;
  }
  return ignores;
}

/** Packs a group and those it collides with, as Rapier takes them. */
export function interactionGroups(group: number, { ignores }: Settings): number {
  return ((1 << (GROUPS + checked(group))) | (~(ignores[group] ?? 0) & 0xffff)) >>> 0;
}

function checked(group: number): number {
  if (!Number.isInteger(group) || group < 0 || group >= GROUPS) {
    throw new RangeError(`collision group ${group} does not exist; use 0 to ${GROUPS - 1}`);
  }
  return group;
}
