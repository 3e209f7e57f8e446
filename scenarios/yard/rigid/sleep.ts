import type { Body } from './body.js';
import { speedOf } from './limits.js';
import type { Scene } from './scene.js';

/** How long a body must stay slow. Without this wait it would sleep at the top of every arc. */
const SLEEP_SECONDS = 0.5;
/** How often a slow body looks again at the neighbours that kept it awake. */
const RETRY_SECONDS = 0.25;

/** Puts to sleep those awake dynamic bodies that have been slow for long enough, and returns how many. */
export function settle(scene: Scene, awake: readonly Body[], dt: number): number {
  const due: Body[] = [];
  for (const body of awake) {
    // Only linear speed counts: a body that spins in place sleeps.
    const slow = !body.spec.restless && speedOf(body.pose) < scene.settings.sleepSpeed;
    body.calm = slow ? body.calm + dt : 0;
    if (ready(body, dt) && (body.calm + dt / 2) % RETRY_SECONDS < dt) due.push(body);
  }

  let slept = 0;
  for (const body of due) {
    if (body.asleep) continue;
    for (const member of island(scene, body, dt)) {
      member.engine.sleep();
      member.writeBack();
      member.calm = 0;
      slept++;
    }
  }
  return slept;
}

function ready(body: Body, dt: number): boolean {
  return body.calm + dt / 2 >= SLEEP_SECONDS;
}

/**
 * The awake bodies that touch or are joined to one, through any chain, or none
 * if one of them cannot sleep. They must all sleep together: Rapier lets a
 * sleeper that carries an awake body sink through the floor.
 */
function island(scene: Scene, first: Body, dt: number): Iterable<Body> {
  const members = new Set([first]);
  for (const body of members) {
    const neighbors = scene.joints.neighbors(body);
    for (const collider of body.colliders) {
      scene.engine.contactPairsWith(collider, (other) => neighbors.push(other.parent()?.userData as Body));
    }
    for (const neighbor of neighbors) {
      if (neighbor.engine.isFixed() || neighbor.asleep) continue;
      if (neighbor.motion !== 'dynamic' || !ready(neighbor, dt)) return [];
      members.add(neighbor);
    }
  }
  return members;
}
