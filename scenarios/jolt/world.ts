// Players shove a pile of boxes around a pen, and can dash into it.

import { once, type Context, type Stepper } from 'simulate';

import { Physics, type Body, type BoxSpec, type Saved } from './physics.js';

export const timestep = 1 / 60;
export const epsilon = { default: 0.02, wx: 3, wy: 3, wz: 3 };
export const maxPredictedBodies = 32;
/** The package's memory cannot grow, and each Jolt world takes 11 of its 128 MB. */
export const maxWorlds = 8;
export const solverWorkers = 1;
export const solverPrecision = 'single';

const PEN = 4;
const BOX: BoxSpec = { half: { x: 0.4, y: 0.4, z: 0.4 }, mass: 2, friction: 0.5 };
const PLAYER: BoxSpec = { half: { x: 0.35, y: 0.8, z: 0.35 }, mass: 40, friction: 0, upright: true };
const SPEED = 4;
/** The share of the speed that a player lacks which it gains in a step. */
const GRIP = 0.1;
const DASH_SPEED = 6;
const DASH_COOLDOWN_STEPS = 40;
const AT_REST = { qx: 0, qy: 0, qz: 0, qw: 1, vx: 0, vy: 0, vz: 0, wx: 0, wy: 0, wz: 0 };

interface Actor {
  body: Body;
  /** A box goes to its place in the pile in its first step. */
  index: number;
  placed: boolean;
  cooldown: number;
}

/** The game's own variables are a part of the world too. */
interface Save extends Saved {
  actors: [Actor, Actor][];
}

export function world({ side, params }: Context): Stepper<Actor, Save> {
  // All bots use the first copy of the class, which Node then optimises far better.
  const physics = new (once('physics', () => Physics))(-10);
  physics.addFixed({ x: 0, y: -1, z: 0 }, { x: PEN + 2, y: 1, z: PEN + 2 });
  for (const at of [-PEN - 1, PEN + 1]) {
    physics.addFixed({ x: at, y: 5, z: 0 }, { x: 1, y: 5, z: PEN });
    physics.addFixed({ x: 0, y: 5, z: at }, { x: PEN + 2, y: 5, z: 1 });
  }
  // A fault to try: an acceleration that only the server applies.
  const wind = side === 'server' ? Number(params.wind ?? 0) : 0;
  let actors = new Set<Actor>();

  return {
    createBody(collection, id) {
      const actor = { body: physics.add(collection === 'players' ? PLAYER : BOX), index: Number(id) || 0, placed: false, cooldown: 0 };
      actors.add(actor);
      return actor;
    },
    removeBody(actor) {
      actors.delete(actor);
      physics.remove(actor.body);
    },
    readPose: ({ body }, into) => physics.read(body, into),
    writePose: ({ body }, pose) => physics.write(body, pose),
    readState(actor, into) {
      if ('placed' in into) into.placed = actor.placed;
      if ('cooldown' in into) into.cooldown = actor.cooldown;
    },
    writeState(actor, state) {
      actor.placed = state.placed ?? actor.placed;
      actor.cooldown = state.cooldown ?? actor.cooldown;
    },
    setKinematic: ({ body }, kinematic) => physics.setKinematic(body, kinematic),
    applyIntent(collection, actor, { moveX, moveZ, dash }) {
      if (collection === 'players') steer(physics, actor, moveX, moveZ, dash);
      else if (!actor.placed) place(physics, actor);
    },
    step(dt) {
      if (wind !== 0) for (const { body } of actors) physics.push(body, wind * dt, 0);
      physics.step(dt);
    },
    saveWorld: () => Object.assign(physics.save(), { actors: [...actors].map((actor): [Actor, Actor] => [actor, { ...actor }]) }),
    restoreWorld(saved) {
      physics.restore(saved);
      actors = new Set(saved.actors.map(([actor, values]) => Object.assign(actor, values)));
    },
    discardSave: (saved) => physics.discard(saved),
    dispose: () => physics.dispose(),
  };
}

function steer(physics: Physics, player: Actor, moveX: number, moveZ: number, dash: boolean): void {
  const { x, z } = physics.velocity(player.body);
  physics.push(player.body, (moveX * SPEED - x) * GRIP, (moveZ * SPEED - z) * GRIP);
  if (player.cooldown > 0) {
    player.cooldown--;
  } else if (dash) {
    player.cooldown = DASH_COOLDOWN_STEPS;
    physics.push(player.body, moveX * DASH_SPEED, moveZ * DASH_SPEED);
  }
}

/** Boxes lie in layers of three by three. */
function place(physics: Physics, box: Actor): void {
  const [across, along, up] = [box.index % 3, Math.floor(box.index / 3) % 3, Math.floor(box.index / 9)];
  physics.write(box.body, { ...AT_REST, x: (across - 1) * 0.85, y: 0.4 + up * 0.8, z: (along - 1) * 0.85 });
  box.placed = true;
}
