// The map, which never changes, so that the world, the room and the bots can all read it.
import type { Vec3 } from 'simulate';

const SIZE = 32;

/** A soldier's box. Its position is the middle of its feet. */
export const SOLDIER = { halfWidth: 0.375, height: 1.75, eye: 1.5 };

/** Columns of 1 to 3 voxels stand scattered on a floor, inside walls. */
function solid(x: number, y: number, z: number): boolean {
  if (y < 0 || x < 0 || z < 0 || x >= SIZE || z >= SIZE) return true;
  const scatter = Math.imul(x * 73 + z * 151 + 7, 0x9e3779b1) >>> 20;
  return scatter % 16 === 0 && y <= scatter % 3;
}

/** Whether a soldier would overlap a solid voxel. */
export function collides(feet: Vec3): boolean {
  const { halfWidth, height } = SOLDIER;
  for (let x = Math.floor(feet.x - halfWidth); x < feet.x + halfWidth; x++) {
    for (let z = Math.floor(feet.z - halfWidth); z < feet.z + halfWidth; z++) {
      for (let y = Math.floor(feet.y); y < feet.y + height; y++) {
        if (solid(x, y, z)) return true;
      }
    }
  }
  return false;
}

export function distance(a: Vec3, b: Vec3): number {
  return Math.hypot(a.x - b.x, a.y - b.y, a.z - b.z);
}

/** Whether a shot toward a point reaches a soldier before it meets a voxel. */
export function hits(from: Vec3, toward: Vec3, feet: Vec3): boolean {
  const stride = 0.1 / Math.max(distance(from, toward), 0.1);
  // The walls end most shots, and the range ends those that go up.
  for (let n = 0; n < SIZE * 20; n++) {
    const x = from.x + (toward.x - from.x) * stride * n;
    const y = from.y + (toward.y - from.y) * stride * n;
    const z = from.z + (toward.z - from.z) * stride * n;
    const within = Math.max(Math.abs(x - feet.x), Math.abs(z - feet.z)) <= SOLDIER.halfWidth;
    if (within && y >= feet.y && y <= feet.y + SOLDIER.height) return true;
    if (solid(Math.floor(x), Math.floor(y), Math.floor(z))) return false;
  }
  return false;
}
