import RAPIER from '@dimforge/rapier3d-deterministic-compat';

// A world module is evaluated once per bot, but Rapier once per process, and
// init() decodes the whole engine even when it is already running.
try {
  RAPIER.version();
} catch {
  await RAPIER.init();
}

export { RAPIER };
