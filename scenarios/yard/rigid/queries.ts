import type { Body } from './body.js';
import { RAPIER } from './engine.js';
import { add, length, rotate, scale, UPRIGHT, ZERO, type Quat, type Vec3 } from './math.js';
import type { Scene } from './scene.js';
import { engineShape, reach, type Shape } from './shapes.js';
import { firstRaw, secondRaw } from './vectors.js';

export interface RayHit {
  body: Body;
  point: Vec3;
  normal: Vec3;
  distance: number;
}

export interface SweepHit {
  body: Body;
  point: Vec3;
  normal: Vec3;
  /** How much of the sweep lay before the hit, from 0 to 1. */
  fraction: number;
}

/** Which bodies a query sees. It applies before the cap. */
export interface Filter {
  /** Left out, with all that is welded to it. */
  ignore?: Body;
  accept?: (body: Body) => boolean;
}

/** The closest hit along a ray, if any. */
export function raycast(scene: Scene, from: Vec3, direction: Vec3, maxDistance: number, filter: Filter = {}): RayHit | undefined {
  const size = length(direction);
  if (size === 0) return undefined;
  const unit = scale(direction, 1 / size);
  const local = scene.toLocal(from);
  let best: RayHit | undefined;
  for (const body of near(scene, from, scale(unit, Math.min(maxDistance, FARTHEST)), 0, filter)) {
    for (const collider of body.colliders) {
      const raw = scene.engine.colliders.raw.coCastRayAndGetNormal(collider.handle, firstRaw(local), secondRaw(unit), maxDistance, true);
      const hit = raw && RAPIER.RayIntersection.fromBuffer(raw);
      if (!hit || (best && best.distance <= hit.timeOfImpact)) continue;
      best = { body, point: add(from, scale(unit, hit.timeOfImpact)), normal: hit.normal, distance: hit.timeOfImpact };
    }
  }
  return best;
}

/** The bodies that a shape overlaps, each once and oldest first, through the cap. Site names the call in reports. */
export function overlap(scene: Scene, site: string, shape: Shape, center: Vec3, options: Filter & { rotation?: Quat } = {}): Body[] {
  const probe = engineShape(shape);
  const local = scene.toLocal(center);
  const matches = near(scene, center, ZERO, reach(shape), options).filter((body) =>
    body.colliders.some((collider) => collider.intersectsShape(probe, local, options.rotation ?? UPRIGHT)),
  );
  return scene.cap(site, matches, center);
}

/** The bodies that a shape meets as it moves by sweep, each once and nearest first, through the cap. */
export function shapecast(scene: Scene, site: string, shape: Shape, from: Vec3, sweep: Vec3, options: Filter & { rotation?: Quat } = {}): SweepHit[] {
  const probe = engineShape(shape);
  const local = scene.toLocal(from);
  const hits: SweepHit[] = [];
  for (const body of near(scene, from, sweep, reach(shape), options)) {
    let first: SweepHit | undefined;
    for (const collider of body.colliders) {
      const hit = collider.castShape(ZERO, probe, local, options.rotation ?? UPRIGHT, sweep, 0, 1, true);
      if (!hit || (first && first.fraction <= hit.time_of_impact)) continue;
      const rotation = collider.rotation();
      const point = add(add(rotate(rotation, hit.witness1), collider.translation()), scene.origin);
      first = { body, point, normal: rotate(rotation, hit.normal1), fraction: hit.time_of_impact };
    }
    if (first) hits.push(first);
  }
  return scene.cap(site, hits.sort((a, b) => a.fraction - b.fraction), from);
}

/** An endless ray is bounded here, far past where single precision ends. */
const FARTHEST = 1e9;
/** Covers the rounding between a double's position and the engine's. */
const MARGIN = 1e-3;

/**
 * The bodies whose bounds meet the box around a swept sphere.
 *
 * Rapier's broad phase learns of new and restored bodies only in the next step,
 * so a query through it would answer differently after a rebase. This scan is
 * linear in the bodies, and always current.
 */
function near(scene: Scene, from: Vec3, sweep: Vec3, radius: number, { ignore, accept }: Filter): Body[] {
  scene.refreshColliders();
  const found: Body[] = [];
  const { x, y, z } = add(from, scale(sweep, 0.5));
  const halfX = Math.abs(sweep.x) / 2 + radius + MARGIN;
  const halfY = Math.abs(sweep.y) / 2 + radius + MARGIN;
  const halfZ = Math.abs(sweep.z) / 2 + radius + MARGIN;
  for (const body of scene.bodies) {
    const { center, bounds } = body;
    if (Math.abs(center.x - x) > halfX + bounds.x || Math.abs(center.z - z) > halfZ + bounds.z) continue;
    if (body !== ignore && Math.abs(center.y - y) <= halfY + bounds.y) found.push(body);
  }
  const ignored = new Set(ignore ? [ignore] : []);
  for (const body of ignored) {
    for (const welded of scene.joints.neighbors(body, 'weld')) ignored.add(welded);
  }
  return found.filter((body) => !ignored.has(body) && (!accept || accept(body)));
}
