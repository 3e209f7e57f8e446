import { Box, Circle, World, type Body } from 'planck';
import type { Stepper } from 'simulate';
import { DAMPING, RADIUS, THRUST, WALLS, fillPose } from './rink';

export const timestep = 1 / 60;

export function world(): Stepper<Body> {
  // Sleep timers and warm starting are state that a rebase cannot restore.
  const rink = new World({ allowSleep: false, warmStarting: false });
  for (const { x, y, halfX, halfY } of WALLS) rink.createBody({ position: { x, y } }).createFixture(new Box(halfX, halfY));
  return {
    createBody(): Body {
      const puck = rink.createDynamicBody({ linearDamping: DAMPING, fixedRotation: true });
      // A negative group keeps the pucks from hitting each other.
      puck.createFixture(new Circle(RADIUS), { density: 1, friction: 0, filterGroupIndex: -1 });
      return puck;
    },
    removeBody: (puck) => void rink.destroyBody(puck),
    writePose(puck, pose): void {
      puck.setPosition({ x: pose.x, y: pose.z });
      puck.setLinearVelocity({ x: pose.vx, y: pose.vz });
    },
    readPose: (puck, into) => fillPose(into, puck.getPosition(), puck.getLinearVelocity()),
    setKinematic: (puck) => void puck.setKinematic(),
    applyIntent: (_collection, puck, { moveX, moveZ }) => puck.applyForceToCenter({ x: moveX * THRUST, y: moveZ * THRUST }),
    step: (dt) => rink.step(dt),
  };
}
