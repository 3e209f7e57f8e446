import { type Body, Chain, Circle, type Vec2, World } from 'planck';
import type { SpawnContext } from 'simulate';
export const inputs = { x: [-1, 0, 1], y: [-1, 0, 1] };
export const synced = ['pos', 'vel'];
export function spawn({ random }: SpawnContext): { puck: Body; pos: Vec2; vel: Vec2 } {
  const rink = new World({ allowSleep: false, warmStarting: false });
  rink.createBody().createFixture(new Chain([{ x: -9, y: -9 }, { x: 9, y: -9 }, { x: 9, y: 9 }, { x: -9, y: 9 }], true));
  const puck = rink.createDynamicBody({ position: { x: random() * 16 - 8, y: random() * 16 - 8 }, linearDamping: 2, fixedRotation: true });
  puck.createFixture(new Circle(0.5), { density: 1, friction: 0 });
  return { puck, vel: puck.getLinearVelocity(), get pos() { return puck.getPosition(); }, set pos(to) { puck.setPosition(to); } };
}
export function step({ puck }: { puck: Body }, { x, y }: { x: number; y: number }, dt: number): void {
  puck.applyForceToCenter({ x: x * 20, y: y * 20 });
  puck.getWorld().step(dt);
}
