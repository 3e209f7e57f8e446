// The plain toy: the fault is in the schema.
import { toy } from './toy.ts';

export const world = () => toy();
