import { request } from './pipe.ts';

/** Reads a seed, and returns its stream. */
export const readStream = (): (() => number) => seededStream(request.u32(), request.u32(), request.u32(), request.u32());

/** Returns numbers in [0, 1): Doty-Humphrey's small fast counter. */
export function seededStream(a: number, b = 0x9e3779b9, c = 0x243f6a88, counter = 1): () => number {
  const next = () => {
    const result = (a + b + counter) | 0;
    counter = (counter + 1) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + result) | 0;
    return (result >>> 0) / 2 ** 32;
  };
  for (let i = 0; i < 12; i++) next(); // mixes the seed
  return next;
}
