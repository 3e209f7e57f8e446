// A textbook game server, which knows nothing of simulate. It queues each player's
// inputs, applies each once and in order, and acknowledges the last that it applied.
import { WebSocketServer } from 'ws';
import { newPlayer, timestep, walk } from './walk.mjs';

const TICK_MS = timestep * 1000;
const ROOM_SIZE = 10;
const MAX_QUEUE = 1024;
const MAX_UNSENT_BYTES = 4 << 20;

class Client {
  /** @type {(import('./walk.mjs').Input & { seq: number })[]} */
  queue = [];
  lastInput = 0;

  /** @param {number} id @param {import('ws').WebSocket} socket */
  constructor(id, socket) {
    this.id = id;
    this.socket = socket;
    this.player = newPlayer(2 * (id % ROOM_SIZE));
  }

  advance() {
    for (const input of this.queue.splice(0)) {
      walk(this.player, input, timestep);
      this.lastInput = input.seq;
    }
  }
}

/** @type {Set<Client>[]} */
const rooms = [];
let nextId = 1;

function tick() {
  for (const room of rooms) {
    for (const client of room) client.advance();
    const players = JSON.stringify(Object.fromEntries([...room].map(({ id, player }) => [id, player])));
    for (const { id, socket, lastInput } of room) {
      if (socket.bufferedAmount > MAX_UNSENT_BYTES) socket.terminate();
      socket.send(`{"you":${id},"lastInput":${lastInput},"players":${players}}`);
    }
  }
}

/** @param {number} due */
function loop(due) {
  tick();
  const next = Math.max(due + TICK_MS, performance.now());
  setTimeout(loop, next - performance.now(), next);
}

const server = new WebSocketServer({ host: '127.0.0.1', port: Number(process.env.PORT ?? 8080), maxPayload: 1024 });
server.on('connection', (socket) => {
  const client = new Client(nextId++, socket);
  const room = rooms.find(({ size }) => size < ROOM_SIZE) ?? rooms[rooms.push(new Set()) - 1];
  room.add(client);
  socket.on('message', (data) => {
    try {
      const { seq, east, north } = JSON.parse(data.toString());
      if (![seq, east, north].every(Number.isFinite) || client.queue.push({ seq, east, north }) > MAX_QUEUE) socket.terminate();
    } catch {
      socket.close(1007, 'not an input');
    }
  });
  socket.on('error', () => socket.terminate());
  socket.on('close', () => room.delete(client));
});
server.on('listening', () => loop(performance.now()));
