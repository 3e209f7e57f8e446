import type { Stepper } from 'simulate';
import { type Input, type Player, move, newPlayer } from './movement.ts';

interface Body {
  player: Player;
  input: Input;
}

export function world(): Stepper<Body> {
  const moving = new Set<Body>();
  return {
    createBody(): Body {
      const body = { player: newPlayer(0), input: { steer: 0, jump: false } };
      moving.add(body);
      return body;
    },
    removeBody: (body) => void moving.delete(body),
    setKinematic: (body) => void moving.delete(body),
    readPose({ player: { pos, vel } }, into): void {
      into.x = pos.x;
      into.y = pos.y;
      into.vx = vel.x;
      into.vy = vel.y;
      into.z = into.vz = into.qx = into.qy = into.qz = into.wx = into.wy = into.wz = 0;
      into.qw = 1;
    },
    writePose({ player: { pos, vel } }, pose): void {
      pos.x = pose.x;
      pos.y = pose.y;
      vel.x = pose.vx;
      vel.y = pose.vy;
    },
    readState({ player }, into): void {
      into.onGround = player.onGround;
      into.cooldown = player.cooldown;
    },
    writeState({ player }, state): void {
      player.onGround = state.onGround;
      player.cooldown = state.cooldown;
    },
    applyIntent(_collection, { input }, record): void {
      input.steer = record.steer;
      input.jump = record.jump;
    },
    step(dt): void {
      for (const { player, input } of moving) move(player, input, dt);
    },
  };
}
