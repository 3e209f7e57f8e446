import { ColliderDesc, RigidBodyDesc, RigidBodyType, World, init, type RigidBody } from '@dimforge/rapier2d-compat';
import { once, type Stepper } from 'simulate';
import { DAMPING, RADIUS, THRUST, WALLS, fillPose } from './rink';

await once('rapier', () => init());

export const timestep = 1 / 60;

/** A puck is in the second group and hits only the first, so pucks pass through each other. */
const PUCK_GROUPS = 0x0002_0001;

export function world(): Stepper<RigidBody> {
  const rink = new World({ x: 0, y: 0 });
  for (const { x, y, halfX, halfY } of WALLS) rink.createCollider(ColliderDesc.cuboid(halfX, halfY).setTranslation(x, y));
  return {
    createBody(): RigidBody {
      const puck = rink.createRigidBody(RigidBodyDesc.dynamic().setLinearDamping(DAMPING).lockRotations().setCanSleep(false));
      rink.createCollider(ColliderDesc.ball(RADIUS).setFriction(0).setCollisionGroups(PUCK_GROUPS), puck);
      return puck;
    },
    removeBody: (puck) => rink.removeRigidBody(puck),
    writePose(puck, pose): void {
      puck.setTranslation({ x: pose.x, y: pose.z }, true);
      puck.setLinvel({ x: pose.vx, y: pose.vz }, true);
    },
    readPose: (puck, into) => fillPose(into, puck.translation(), puck.linvel()),
    setKinematic: (puck) => puck.setBodyType(RigidBodyType.KinematicPositionBased, true),
    applyIntent(_collection, puck, { moveX, moveZ }): void {
      puck.resetForces(true);
      puck.addForce({ x: moveX * THRUST, y: moveZ * THRUST }, true);
    },
    step(dt): void {
      rink.timestep = dt;
      rink.step();
    },
    dispose: () => rink.free(),
  };
}
