// A bot that roams, and fires at the nearest soldier it has a clear shot at.
// It never misses what is on its screen, so every miss is the netcode's.
import type { Behavior, Seen, Vec3, View } from 'simulate';
import { SOLDIER, distance, hits } from './voxels.ts';

const RELOAD_STEPS = 30;

export interface Shot {
  target: string;
  from: Vec3;
  toward: Vec3;
}

function aim(view: View, self: Seen): Shot | undefined {
  const from = { ...self.position, y: self.position.y + SOLDIER.eye };
  const nearestFirst = [...view.others].sort((a, b) => distance(from, a.position) - distance(from, b.position));
  for (const { id, position } of nearestFirst) {
    const toward = { ...position, y: position.y + SOLDIER.height / 2 };
    if (hits(from, toward, position)) return { target: id, from, toward };
  }
  return undefined;
}

export default function hunter(): Behavior {
  let nextTurn = 0;
  let nextShot = 0;
  return (view, controls) => {
    const [self] = view.own;
    if (!self) return;
    if (view.step >= nextTurn) {
      nextTurn = view.step + 20 + view.random() * 40;
      controls.set('east', Math.floor(view.random() * 3) - 1);
      controls.set('south', Math.floor(view.random() * 3) - 1);
      controls.set('jump', view.random() < 0.3 ? 1 : 0);
    }
    if (view.step >= nextShot) {
      nextShot = view.step + RELOAD_STEPS * (1 + view.random());
      const shot = aim(view, self);
      if (shot) controls.send('shot', shot);
    }
  };
}
