// The server's own rules: trails, crashes and the drones' steering.
import type { Room, Row, State } from 'simulate';
import { type Cell, type Cycle, HEADINGS, turned } from './world.ts';

const WALL = 48;
const TRAIL_STEPS = 180;
const PARK_STEPS = 30;

/** The step until which each cell holds a trail. Each room has its own copy of this module. */
const trails = new Map<string, number>();

const key = (cell: Cell) => `${cell.x},${cell.z}`;

function blocked(cell: Cell, room: Room): boolean {
  return Math.abs(cell.x) >= WALL || Math.abs(cell.z) >= WALL || (trails.get(key(cell)) ?? 0) > room.step;
}

/** State fields belong to the body, so room code changes them there and not on the row. */
function crash(cycle: Cycle, room: Room): void {
  const anywhere = () => Math.round((room.random() * 2 - 1) * (WALL - 8));
  Object.assign(cycle, { x: anywhere(), z: anywhere(), along: 0, parked: PARK_STEPS });
  room.metrics.count('crashes');
}

/** A drone is steered as a player is, through its intents. */
function steer(drone: Row, room: Room): void {
  const clear = (turn: number) => {
    const way = HEADINGS[turned(drone.heading, turn)];
    return !blocked({ x: Math.round(drone.x) + way.x, z: Math.round(drone.z) + way.z }, room);
  };
  const choices = room.random() < 0.1 ? [1, -1, 0] : [0, -1, 1];
  drone.turn = choices.find(clear) ?? 0;
}

/** Runs before each step, so `entered` is what the step before it found. */
export function tick(state: State, _dt: number, room: Room): void {
  for (const collection of ['riders', 'drones']) {
    for (const id of state[collection].keys()) {
      const cycle = room.physicsCustom.body<Cycle>(collection, id);
      if (!cycle) continue;
      for (const cell of cycle.entered) {
        room.metrics.count('cells');
        if (blocked(cell, room)) crash(cycle, room);
        else trails.set(key(cell), room.step + TRAIL_STEPS);
      }
    }
  }
  for (const drone of state.drones.values()) {
    if (drone.along === 0) steer(drone, room);
  }
}
