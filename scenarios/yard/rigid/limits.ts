// What Rapier does to a body without a word, and how the layer says so.

import type { Body } from './body.js';
import type { Pose } from './math.js';

/** Rapier's own settings. They hold for the life of a scene. */
export interface Tolerances {
  /** How many units make a metre. It scales the speed limit and the contact margins. */
  lengthUnit: number;
  /** The most parts that continuous collision detection cuts a step into. 0 turns it off. */
  ccdSubsteps: number;
}

/** Neither can be set from JavaScript. */
const MAX_METRES_PER_SECOND = 400;
const MAX_RADIANS_PER_STEP = Math.PI / 4;
/** A clamped speed is only near its limit, in single precision. */
const NEARLY = 1 - 1e-5;
/** NaN spreads through contacts and joints, so many bodies may be lost at once. */
const MAX_NAMED = 5;

export function checkedTolerances({ lengthUnit = 1, ccdSubsteps = 1 }: Partial<Tolerances>): Tolerances {
  if (!Number.isFinite(lengthUnit) || lengthUnit <= 0) {
    throw new RangeError(`lengthUnit is ${lengthUnit}; give the number of units in a metre, which is above 0`);
  }
  if (!Number.isInteger(ccdSubsteps) || ccdSubsteps < 0) {
    throw new RangeError(`ccdSubsteps is ${ccdSubsteps}; give a whole number, or 0 to turn it off`);
  }
  return { lengthUnit, ccdSubsteps };
}

/** By its name, simulate reports this as a `non-finite` fault and not as a crash. */
export class NonFiniteError extends RangeError {
  override name = 'NonFiniteError';
}

/** Rapier disables a body that stops being finite, at its last good pose, where it would pass for one at rest. */
export function requireEnabled(bodies: readonly Body[]): void {
  if (bodies.every(isEnabled)) return;
  const names = bodies.filter((body) => !isEnabled(body)).map((body) => body.name);
  const others = names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : '';
  throw new NonFiniteError(`Rapier disabled ${names.slice(0, MAX_NAMED).join(', ')}${others}, because a force, velocity or transform was not a finite number`);
}

const isEnabled = (body: Body): boolean => body.engine.isEnabled();

export const speedOf = ({ vx, vy, vz }: Pose): number => Math.sqrt(vx * vx + vy * vy + vz * vz);
export const spinOf = ({ wx, wy, wz }: Pose): number => Math.sqrt(wx * wx + wy * wy + wz * wz);

/**
 * Reports the limits that a dynamic body met in the step just solved. It takes the body's
 * speed and spin from before the step too, since a contact may slow it after the clamp.
 */
export function reportLimits(body: Body, { lengthUnit, ccdSubsteps }: Tolerances, dt: number, speedBefore: number, spinBefore: number): void {
  const speed = Math.max(speedBefore, speedOf(body.pose));
  const maxSpeed = MAX_METRES_PER_SECOND * lengthUnit;
  if (speed >= maxSpeed * NEARLY) {
    body.report('speed_clamps', `Rapier held ${body.name} to ${maxSpeed} units a second; raise lengthUnit if a unit is less than a metre`);
  }
  if (Math.max(spinBefore, spinOf(body.pose)) * dt >= MAX_RADIANS_PER_STEP * NEARLY) {
    body.report('spin_clamps', `Rapier held the spin of ${body.name} to 45 degrees a step; no setting raises that, but a shorter step does`);
  }
  if (Math.min(speed, maxSpeed) * dt <= body.thickness || (body.spec.bullet && ccdSubsteps > 0)) return;
  const risk = ccdSubsteps > 0 ? 'bodies that are not anchored; make it a bullet' : 'anything; set ccdSubsteps to 1';
  body.report('unswept_moves', `${body.name} moved further than its own thickness in one step, so it can pass through ${risk}`);
}
