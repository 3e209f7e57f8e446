// Reports a Node server's ticks to simulate, as JSON lines over TCP. It has no dependencies.
//
//   const probe = startProbe({ queryCap: 64 });
//   setInterval(probe.wrap(tick), 1000 / 60);
//
// It listens at SIMULATE_PROBE, a host:port. Without that, or while no run is connected, it keeps nothing.

import { createHash, timingSafeEqual } from 'node:crypto';
import { createServer } from 'node:net';
import { PerformanceObserver, performance } from 'node:perf_hooks';

const HEARTBEAT_MS = 200;
const HELLO_MS = 10_000;
const MAX_HELLO_BYTES = 16 * 1024;
const MAX_CONNECTIONS = 1024;
const MAX_UNREAD_BYTES = 16 * 1024 * 1024;

/**
 * @typedef {{ calls: number, truncated: number, dropped_hits: number, max_matched: number }} Site
 * @typedef {{ passes: number, dropped: number, players: number, bodies: number }} Call
 * @typedef {{ address?: string, token?: string, queryCap?: number }} Options
 */

const nanos = (/** @type {number} */ ms) => Math.round(ms * 1e6);
const digest = (/** @type {unknown} */ text) => createHash('sha256').update(String(text)).digest();

/** One turn of every loop in the process. Times are in milliseconds. */
class Tick {
  /** @type {Set<unknown>} */ loops = new Set();
  /** @type {[number, number][]} When it was at work. */ spans = [];
  /** @type {Map<string, { calls: number, spent: number }>} */ stages = new Map();
  /** @type {Map<string, Site>} */ sites = new Map();
  /** @type {Map<string, number>} */ counters = new Map();
  /** @type {Map<string, number>} */ gauges = new Map();
  late = 0;
  passes = 0;
  dropped = 0;
  players = 0;
  bodies = 0;

  constructor(/** @type {number} */ start) {
    this.start = start;
  }

  /** @param {number} step @param {[number, number][]} pauses */
  message(step, pauses) {
    let [work, paused] = [0, 0];
    for (const [from, to] of this.spans) {
      work += to - from;
      for (const [begin, end] of pauses) paused += Math.max(0, Math.min(to, end) - Math.max(from, begin));
    }
    const metrics = (/** @type {Map<string, number>} */ map) => [...map].filter(([, value]) => Number.isFinite(value)).map(([name, value]) => ({ name, value }));
    return {
      step, start: nanos(this.start), late: nanos(this.late), work: nanos(work), paused: nanos(paused), passes: this.passes,
      dropped: nanos(this.dropped), players: this.players, bodies: this.bodies, rooms: this.loops.size,
      stages: [...this.stages].map(([name, { calls, spent }]) => ({ name, calls, spent: nanos(spent) })),
      sites: [...this.sites].map(([name, site]) => ({ name, ...site })),
      counters: metrics(this.counters), gauges: metrics(this.gauges),
    };
  }
}

class Probe {
  /** The most hits that a query keeps. At 0, queries read "not measured". */
  queryCap = 0;
  /** @type {Set<import('node:net').Socket>} */ #runs = new Set();
  /** @type {Tick | undefined} */ #open;
  /** @type {Tick[]} */ #closed = [];
  /** @type {Call | undefined} The wrapped call that is running. */ #call;
  /** @type {[number, number][]} */ #pauses = [];
  #collector = new PerformanceObserver((list) => this.#notePauses(list.getEntries()));
  #periodMs = 0;
  #step = 0;
  #staging = false;

  /**
   * Returns a function to call in place of one loop's tick. If the tick is async, only its time until the first await is measured.
   * @template {(...args: any[]) => any} F
   * @param {F} tick
   * @param {{ periodMs?: number, passes?: 'counted' }} [loop] Its period, if that is not the run's. With `passes: 'counted'`, a tick that calls pass() no times ran none.
   * @returns {F}
   */
  wrap(tick, { periodMs, passes } = {}) {
    const probe = this;
    let last = NaN;
    return /** @type {F} */ (function wrapped(/** @type {any[]} */ ...args) {
      const [before, start] = [last, performance.now()];
      last = start;
      // @ts-expect-error: `this` is whatever the loop gives it.
      const run = () => tick.apply(this, args);
      if (probe.#runs.size === 0 || probe.#call) return run();
      const open = probe.#begin(wrapped, start);
      const call = (probe.#call = { passes: 0, dropped: 0, players: 0, bodies: 0 });
      open.late = Math.max(open.late, start - before - (periodMs ?? probe.#periodMs) || 0);
      try {
        return run();
      } finally {
        probe.#call = undefined;
        open.spans.push([start, performance.now()]);
        open.passes = Math.max(open.passes, call.passes || (passes ? 0 : 1));
        open.dropped = Math.max(open.dropped, call.dropped);
        open.players += call.players;
        open.bodies += call.bodies;
      }
    });
  }

  /** Counts one fixed step, in a tick that may run several to catch up. */
  pass() {
    if (this.#call) this.#call.passes++;
  }

  /** Counts game time that the tick gave up in order to catch up. */
  drop(/** @type {number} */ milliseconds) {
    if (this.#call) this.#call.dropped += milliseconds;
  }

  /** Says how many players the loop has, and how many bodies if that is known. */
  size(/** @type {number} */ players, bodies = 0) {
    if (this.#call) Object.assign(this.#call, { players, bodies });
  }

  /**
   * Runs and times one part of the tick. Between ticks, its time is added to the last. A stage inside another is part of the outer one.
   * @template T @param {string} name @param {() => T} work @returns {T}
   */
  stage(name, work) {
    const [open, start] = [this.#open, performance.now()];
    if (!open || this.#staging) return work();
    this.#staging = true;
    try {
      return work();
    } finally {
      this.#staging = false;
      const [end, { calls, spent }] = [performance.now(), open.stages.get(name) ?? { calls: 0, spent: 0 }];
      open.stages.set(name, { calls: calls + 1, spent: spent + end - start });
      if (!this.#call) open.spans.push([start, end]);
    }
  }

  /**
   * Counts a query at a named call site, and returns the hits that fit under the cap.
   * @template T @param {string} name @param {T[]} hits @returns {T[]}
   */
  cap(name, hits) {
    if (this.queryCap <= 0) return hits;
    const over = Math.max(0, hits.length - this.queryCap);
    const site = this.#open?.sites.get(name) ?? { calls: 0, truncated: 0, dropped_hits: 0, max_matched: 0 };
    site.calls++;
    site.truncated += Math.sign(over);
    site.dropped_hits += over;
    site.max_matched = Math.max(site.max_matched, hits.length);
    this.#open?.sites.set(name, site);
    return over > 0 ? hits.slice(0, this.queryCap) : hits;
  }

  /** Adds to a counter. */
  count(/** @type {string} */ name, amount = 1) {
    this.#open?.counters.set(name, (this.#open.counters.get(name) ?? 0) + amount);
  }

  /** Sets a level. */
  gauge(/** @type {string} */ name, /** @type {number} */ value) {
    this.#open?.gauges.set(name, value);
  }

  /** A process's loops share one thread, so a tick is one call of each, and ends when any comes round again. */
  #begin(/** @type {unknown} */ loop, /** @type {number} */ now) {
    if (this.#open?.loops.has(loop)) this.#close();
    (this.#open ??= new Tick(now)).loops.add(loop);
    return this.#open;
  }

  #close() {
    if (this.#open) this.#closed.push(this.#open);
    this.#open = undefined;
  }

  #notePauses(/** @type {import('node:perf_hooks').PerformanceEntry[]} */ entries) {
    for (const { startTime, duration } of entries) this.#pauses.push([startTime, startTime + duration]);
  }

  #report() {
    if (this.#runs.size === 0) return;
    this.#notePauses(this.#collector.takeRecords());
    const ticks = this.#closed.splice(0).map((tick) => tick.message((this.#step += tick.passes), this.#pauses));
    const { user, system } = process.cpuUsage();
    const usage = { cpu: (user + system) * 1000, rss: process.memoryUsage.rss() };
    const now = performance.now();
    this.#pauses = this.#pauses.filter(([, end]) => end > (this.#open?.start ?? now));
    const line = JSON.stringify({ now: nanos(now), ticks, usage }) + '\n';
    for (const socket of this.#runs) {
      if (socket.writableLength > MAX_UNREAD_BYTES) socket.destroy();
      else socket.write(line);
    }
  }

  /** @param {string} address @param {string} token */
  listen(address, token) {
    const [, host, port] = /^\[?(.*?)\]?:(\d+)$/.exec(address.trim().replace('tcp://', '')) ?? [];
    if (!port) throw new Error(`the probe's address is "${address}"; write it as host:port, such as 127.0.0.1:7778`);
    if (!token && !/^(localhost|127(\.\d+){3}|::1)$/i.test(host)) throw new Error(`${address} is reachable from other machines, so the probe needs a token: set SIMULATE_TOKEN`);
    const server = createServer({ noDelay: true }, (socket) => this.#greet(socket, token));
    server.maxConnections = MAX_CONNECTIONS;
    server.on('error', (error) => console.error(`simulate's probe is off: ${error.message}`));
    server.listen(Number(port), host || undefined).unref();
    setInterval(() => this.#report(), HEARTBEAT_MS).unref();
  }

  /** @param {import('node:net').Socket} socket @param {string} token */
  #greet(socket, token) {
    const deadline = setTimeout(() => socket.destroy(), HELLO_MS).unref();
    let hello = '';
    const read = (/** @type {string} */ text) => {
      const end = (hello += text).indexOf('\n');
      if ((end < 0 ? hello.length : end) > MAX_HELLO_BYTES) return void socket.destroy();
      if (end < 0) return;
      socket.off('data', read).resume(); // what follows only shows that the run is still there
      const refused = this.#admit(hello.slice(0, end), token);
      if (refused) return void socket.end(JSON.stringify({ refused }) + '\n');
      clearTimeout(deadline);
      socket.write(JSON.stringify({ server: { query_cap: this.queryCap } }) + '\n');
      if (this.#runs.add(socket).size === 1) this.#collector.observe({ entryTypes: ['gc'] });
    };
    socket.unref().setEncoding('utf8').on('data', read).on('error', () => {}).on('close', () => {
      if (!this.#runs.delete(socket) || this.#runs.size > 0) return;
      this.#collector.disconnect();
      [this.#open, this.#closed, this.#pauses] = [undefined, [], []];
    });
  }

  /** Returns why a hello is refused, if it is. @param {string} line @param {string} token */
  #admit(line, token) {
    let hello;
    try {
      hello = JSON.parse(line);
    } catch {
      return 'the hello is not JSON';
    }
    if (hello?.protocol !== 1 || hello.role !== 'observer') return 'this is a probe, which takes only observers of protocol 1';
    if (token && (typeof hello.token !== 'string' || !timingSafeEqual(digest(hello.token), digest(token)))) return "wrong token; set SIMULATE_TOKEN to the server's";
    if (typeof hello.timestep !== 'number' || hello.timestep <= 0) return 'the hello has no timestep';
    this.#periodMs = hello.timestep * 1000;
    return undefined;
  }
}

/**
 * Returns the process's one probe, which the first call starts.
 * @param {Options} [options]
 * @returns {Probe}
 */
export function startProbe({ address = process.env.SIMULATE_PROBE, token = process.env.SIMULATE_TOKEN ?? '', queryCap } = {}) {
  // simulate loads a copy of this file into a Colyseus server, which may import its own too.
  const shared = /** @type {Record<symbol, Probe>} */ (/** @type {unknown} */ (globalThis));
  const key = Symbol.for('simulate.probe');
  if (!shared[key]) {
    shared[key] = new Probe();
    if (address) shared[key].listen(address, token.trim());
  }
  shared[key].queryCap = queryCap ?? shared[key].queryCap;
  return shared[key];
}
