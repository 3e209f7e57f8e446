// A game server with JSON messages of its own. It knows nothing of simulate.
//
//   node server.mjs [--port 8080] [--shove 1.5]
//
// --shove plants a fault: once a second, everyone is moved that far without warning.
import { parseArgs } from 'node:util';
import { WebSocketServer } from 'ws';
import { timestep, walk } from './walk.mjs';

const { values: flags } = parseArgs({ options: { port: { type: 'string', default: '8080' }, shove: { type: 'string', default: '0' } } });
const FRAME_MS = timestep * 1000;
const FRAMES_A_SECOND = Math.round(1 / timestep);
const MAX_FRAMES_AHEAD = 256;
const MAX_UNSENT_BYTES = 4 << 20;

class Player {
  /** @type {Map<number, [number, number]>} Stick positions, by the frame that they are for. */
  sticks = new Map();
  firstFrame = Infinity;
  wanted = 0;
  missed = 0;
  seq = 0;
  seqAt = 0;

  /** @param {number} id @param {import('ws').WebSocket} socket */
  constructor(id, socket) {
    this.id = id;
    this.socket = socket;
    this.walker = { x: 2 * (id % 50), z: 0, east: 0, north: 0 };
  }

  /** @param {{ seq: number, frame: number, sticks: [number, number][] }} message */
  hear(message) {
    this.seq = message.seq;
    this.seqAt = performance.now();
    message.sticks.forEach(([east, north], i) => {
      const at = message.frame + i;
      this.firstFrame = Math.min(this.firstFrame, at);
      if (at > frame && at <= frame + MAX_FRAMES_AHEAD) this.sticks.set(at, [Math.sign(east) || 0, Math.sign(north) || 0]);
    });
  }

  /** A player whose stick has not arrived keeps walking as before. */
  advance() {
    const stick = this.sticks.get(frame);
    this.sticks.delete(frame);
    if (stick) [this.walker.east, this.walker.north] = stick;
    if (frame >= this.firstFrame) {
      this.wanted++;
      if (!stick) this.missed++;
    }
    walk(this.walker, timestep);
    if (frame % FRAMES_A_SECOND === 0) this.walker.x += Number(flags.shove);
  }
}

/** @type {Set<Player>} */
const players = new Set();
const epoch = performance.now();
let frame = 0;
let nextId = 1;

function tick() {
  const before = frame;
  while (epoch + (frame + 1) * FRAME_MS <= performance.now()) {
    frame++;
    for (const player of players) player.advance();
  }
  if (frame > before) broadcast();
  setTimeout(tick, epoch + (frame + 1) * FRAME_MS - performance.now());
}

function broadcast() {
  const walkers = Object.fromEntries([...players].map(({ id, walker }) => [id, walker]));
  for (const { socket, seq, seqAt, wanted, missed } of players) {
    if (socket.bufferedAmount > MAX_UNSENT_BYTES) socket.terminate();
    socket.send(JSON.stringify({ frame, dueAt: epoch + frame * FRAME_MS, sentAt: performance.now(), seq, seqAt, wanted, missed, walkers }));
  }
}

const server = new WebSocketServer({ host: '127.0.0.1', port: Number(flags.port), maxPayload: 16 << 10 });
server.on('connection', (socket) => {
  const player = new Player(nextId++, socket);
  players.add(player);
  socket.send(JSON.stringify({ you: String(player.id), timestep }));
  socket.on('message', (data) => {
    try {
      player.hear(JSON.parse(data.toString()));
    } catch {
      socket.close(1007, 'not a stick message');
    }
  });
  socket.on('error', () => socket.terminate());
  socket.on('close', () => players.delete(player));
});
server.on('listening', () => {
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());
  console.log(`ws://127.0.0.1:${port}`);
  tick();
});
