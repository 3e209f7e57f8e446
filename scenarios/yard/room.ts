// The yard's server-only rules. No client can foresee them.

import type { Mortal, Room, State, System } from 'simulate';

import { GATE, GATE_HALF, PILES, SETTINGS } from './layout.js';
import { add, bounded, overlap, scale, shapecast, sphere, subtract, vec } from './rigid/index.js';
import type { Actor, Yard } from './world.js';

const BLAST_EVERY_STEPS = 240;
const BLAST_RADIUS = 5;
const BLAST_SPEED = 6;
const GATE_EVERY_STEPS = 180;
const GATE_LIFT = 2.5;
/** In units per tick. */
const GATE_SPEED = 0.125;

export const settings = SETTINGS;

export const mortal: Mortal[] = ['players', 'crates'].map((collection) => ({ collection, fallHeight: -10, respawnAfter: 1 }));

export const systems: System[] = [
  { name: 'gate', run: moveGate },
  { name: 'blast', phase: 'physics', run: blast },
];

/** Opens and shuts an anchored gate: each move is one burst of writes, and two rebuilds. */
function moveGate(_state: State, _dt: number, room: Room): void {
  const gate = room.physicsCustom.body<Actor>('gates', '0');
  if (!gate?.placed) return;
  const open = Math.floor(room.step / GATE_EVERY_STEPS) % 2 === 1;
  const way = subtract(add(GATE.position, vec(0, open ? GATE_LIFT : 0, 0)), gate.body.position);
  if (way.y === 0) return;

  const { scene } = room.physicsCustom.stepper as Yard;
  const under = () => shapecast(scene, 'gate', { kind: 'box', half: GATE_HALF }, gate.body.position, way, { accept: (body) => body.motion === 'dynamic' });
  if (open || under().length === 0) gate.body.setTransform(add(gate.body.position, bounded(way, GATE_SPEED)));
}

/** Throws everything near one pile outward and up, taking the piles in turn. */
function blast(_state: State, _dt: number, room: Room): void {
  const count = (room.step + 1) / BLAST_EVERY_STEPS;
  if (!Number.isInteger(count)) return;
  const { scene } = room.physicsCustom.stepper as Yard;
  const center = PILES[count % PILES.length];
  for (const body of overlap(scene, 'blast', sphere(BLAST_RADIUS), center, { accept: ({ motion }) => motion === 'dynamic' })) {
    const away = bounded(add(subtract(body.position, center), vec(0, 1, 0)), 1);
    body.applyImpulse(scale(away, BLAST_SPEED * body.mass));
  }
}
