// Every toy in one world. The collection toyN belongs to the Nth.
import type { Context, Stepper } from 'simulate';
import type { Walker } from './toy.ts';
import * as coyote from './coyote.ts';
import * as creationOrder from './creation-order.ts';
import * as exits from './exits.ts';
import * as loops from './loops.ts';
import * as outsideCounter from './outside-counter.ts';
import * as outsideSet from './outside-set.ts';
import * as randomAtLoad from './random-at-load.ts';
import * as randomKick from './random-kick.ts';
import * as realTime from './real-time.ts';
import * as serverWind from './server-wind.ts';
import * as skippedChannel from './skipped-channel.ts';
import * as sleepTimer from './sleep-timer.ts';
import * as throws from './throws.ts';
import * as unmappedVelocity from './unmapped-velocity.ts';
import * as warmStart from './warm-start.ts';
import * as zeroVector from './zero-vector.ts';

const modules = [
  coyote,
  creationOrder,
  exits,
  loops,
  outsideCounter,
  outsideSet,
  randomAtLoad,
  randomKick,
  realTime,
  serverWind,
  skippedChannel,
  sleepTimer,
  throws,
  unmappedVelocity,
  warmStart,
  zeroVector,
];

export function world(context: Context): Stepper<[Stepper<Walker>, Walker]> {
  const toys = modules.map((module) => module.world(context));
  return {
    createBody(collection, id, record) {
      const toy = toys[Number(collection.slice('toy'.length))];
      return [toy, toy.createBody(collection, id, record)!];
    },
    removeBody: ([toy, w]) => toy.removeBody(w),
    readPose: ([toy, w], into) => toy.readPose(w, into),
    writePose: ([toy, w], pose) => toy.writePose(w, pose),
    readState: ([toy, w], into) => toy.readState?.(w, into),
    writeState: ([toy, w], state) => toy.writeState?.(w, state),
    applyIntent: (collection, [toy, w], record) => toy.applyIntent?.(collection, w, record),
    step: (dt) => toys.forEach((toy) => toy.step(dt)),
  };
}
