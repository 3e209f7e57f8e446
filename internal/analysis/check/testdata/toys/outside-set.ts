import type { Context } from 'simulate';
import { type Walker, toy } from './toy.ts';

const live = new Set<Walker>();

export const world = ({ params }: Context) => toy(undefined, params.mended ? new Set() : live);
