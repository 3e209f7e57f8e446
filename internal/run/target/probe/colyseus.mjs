// Loaded ahead of a server. If that loads Colyseus, every room's loop is put under the probe.

import module from 'node:module';
import { fileURLToPath } from 'node:url';
import { startProbe } from './simulate-probe.mjs';

const ROOM = /\/@colyseus\/core\/build\/Room\.(m?)c?js$/;
/** After so many steps in one tick, Colyseus drops all the time that it still owes. */
const MAX_CATCH_UP = 5;

/** Calls start, and has the timer that it sets run wrap's function instead. @param {() => unknown} start @param {(tick: () => void, periodMs: number) => () => void} wrap */
function interceptTimer(start, wrap) {
  const original = globalThis.setInterval;
  globalThis.setInterval = /** @type {any} */ ((/** @type {() => void} */ tick, /** @type {number} */ periodMs) => original(wrap(tick, periodMs), periodMs));
  try {
    return start();
  } finally {
    globalThis.setInterval = original;
  }
}

/** @param {any} Room */
function attach({ prototype }) {
  const probe = startProbe();
  const { broadcastPatch, setFixedTimestep } = prototype;
  // Before 0.18, setTimestep was called setSimulationInterval.
  const variable = 'setTimestep' in prototype ? 'setTimestep' : 'setSimulationInterval';
  const setTimestep = prototype[variable];

  prototype[variable] = function (/** @type {unknown[]} */ ...args) {
    return interceptTimer(() => setTimestep.apply(this, args), (tick, periodMs) => probe.wrap(() => {
      probe.size(this.clients.length);
      probe.stage('step', tick);
    }, { periodMs }));
  };

  prototype.setFixedTimestep &&= function (/** @type {(context: unknown) => void} */ step, /** @type {unknown[]} */ ...rest) {
    let [owedMs, passes] = [0, 0];
    const pass = (/** @type {unknown} */ context) => {
      passes++;
      probe.pass();
      return step(context);
    };
    return interceptTimer(() => setFixedTimestep.call(this, pass, ...rest), (tick, periodMs) => probe.wrap(() => {
      passes = 0;
      probe.size(this.clients.length);
      probe.stage('step', tick);
      owedMs += this.clock.deltaTime - passes * periodMs;
      if (passes < MAX_CATCH_UP && owedMs < periodMs * 1.001) return;
      probe.drop(Math.max(0, owedMs));
      owedMs = 0;
    }, { periodMs, passes: 'counted' }));
  };

  // Patches have a timer of their own, and are most of a full room's work.
  prototype.broadcastPatch = function () {
    return probe.stage('patch', () => broadcastPatch.call(this));
  };
}

const seen = new Set();
// Node has these hooks from 22.15. On an older one the server runs with no probe.
/** @type {any} */ (module).registerHooks?.({
  resolve(/** @type {string} */ specifier, /** @type {unknown} */ context, /** @type {Function} */ next) {
    const resolved = next(specifier, context);
    const room = ROOM.exec(resolved.url);
    if (room && !seen.has(resolved.url)) {
      seen.add(resolved.url);
      startProbe();
      // The module is still on its way, and no room exists until a client joins.
      setImmediate(async () => attach((room[1] ? await import(resolved.url) : module.createRequire(resolved.url)(fileURLToPath(resolved.url))).Room));
    }
    return resolved;
  },
});
