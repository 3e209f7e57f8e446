import type { Context } from 'simulate';
import { toy } from './toy.ts';

export function world({ params }: Context) {
  const stepper = toy();
  const { readPose } = stepper;
  stepper.readPose = (w, into) => {
    const before = into.vx;
    readPose(w, into);
    if (!params.mended) into.vx = before;
  };
  return stepper;
}
