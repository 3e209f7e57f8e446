export const settings = { gravity: { x: 0, y: -1, z: 0 }, sleepSpeed: 0.5 };

export function tick(state, _dt, room) {
  for (const [id, skater] of state.skaters) {
    if (room.step % 30 === 3) room.setPose(skater, { x: skater.x + 1 });
    if (room.step % 30 === 11) room.physicsCustom.body('skaters', id).vx += 3;
    if (room.step % 30 === 19) skater.steer = 0;
    if (room.step === 145) room.setPose(skater, { z: 200 });
  }
  if (room.step % 40 === 7) room.setLifetime(room.add('pucks', `dropped${room.step}`, { x: room.random() }), 0.2);
  if (room.step % 50 === 25) settings.gravity.y -= 1;
}
