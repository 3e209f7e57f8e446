// The game that game.ts exports as it is, and that stepper.ts wraps by hand.

export interface Player {
  pos: { x: number; y: number };
  vel: { x: number; y: number };
  onGround: boolean;
  cooldown: number;
}

export interface Input {
  steer: number;
  jump: boolean;
}

export const newPlayer = (x: number): Player => ({ pos: { x, y: 0 }, vel: { x: 0, y: 0 }, onGround: true, cooldown: 0 });

export function move(player: Player, { steer, jump }: Input, dt: number): void {
  const { pos, vel } = player;
  player.cooldown = Math.max(0, player.cooldown - 1);
  if (jump && player.onGround && player.cooldown === 0) {
    vel.y = 8;
    player.cooldown = 60;
  }
  vel.x += (steer * 30 - vel.x * 3) * dt;
  vel.y -= 20 * dt;
  pos.x += vel.x * dt;
  pos.y += vel.y * dt;
  player.onGround = pos.y <= 0;
  if (player.onGround) pos.y = vel.y = 0;
}
