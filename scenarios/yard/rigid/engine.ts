import { setFlagsFromString } from 'node:v8';

import RAPIER from '@dimforge/rapier3d-deterministic-compat';

// A world module is evaluated once per bot, but Rapier once per process, and
// init() decodes the whole engine even when it is already running.
try {
  RAPIER.version();
} catch {
  // Rust has already optimised Rapier. These passes only make Node take far longer to compile it.
  for (const pass of ['turbo-splitting', 'wasm-loop-unrolling', 'wasm-loop-peeling']) setFlagsFromString(`--no-${pass}`);
  await RAPIER.init();
}

export { RAPIER };
