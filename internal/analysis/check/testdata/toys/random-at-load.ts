import type { Context } from 'simulate';
import { each } from './toy.ts';

const wind = Math.random();

export const world = ({ params }: Context) => each((w) => (w.vx += params.mended ? 0.5 : wind));
