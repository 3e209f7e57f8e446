// Rapier's wrappers allocate each vector that they pass, register it with the
// garbage collector, and free it. The calls of every step reuse two instead.

import { RAPIER } from './engine.js';
import { ZERO, type Vec3 } from './math.js';

type RawVector = ReturnType<typeof RAPIER.VectorOps.intoRaw>;

function reusable(): (value: Vec3) => RawVector {
  const raw = RAPIER.VectorOps.intoRaw(ZERO);
  return ({ x, y, z }) => {
    raw.x = x;
    raw.y = y;
    raw.z = z;
    return raw;
  };
}

/** Each result holds until the same function is called again. */
export const [firstRaw, secondRaw] = [reusable(), reusable()];
