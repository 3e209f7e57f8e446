// A Colyseus room, which knows nothing of simulate. It needs Node 22 or later.
import { Room, Server } from '@colyseus/core';
import { schema, t } from '@colyseus/schema';
import { WebSocketTransport } from '@colyseus/ws-transport';
import { TICK_RATE, skate } from './skate.js';

const Skater = schema({ x: t.float64(), y: t.float64(), vx: t.float64(), vy: t.float64() }, 'Skater');
const State = schema({ players: t.map(Skater) }, 'State');
const Input = schema({ east: t.int8(), north: t.int8(), brake: t.boolean() }, 'Input');

class Arena extends Room {
  maxClients = 10;
  state = new State();
  // The default of 32 would drop inputs that a retransmission held up for a second.
  inputs = this.defineInput(Input, { bufferMaxSize: 256 });

  onCreate() {
    this.patchRate = 2000 / TICK_RATE;
    this.setFixedTimestep(({ dt }) => {
      this.state.players.forEach((skater, id) => {
        for (const input of this.inputs.get(id)) skate(skater, input, dt);
      });
    }, TICK_RATE);
  }

  /** @param {import('@colyseus/core').Client} client */
  onJoin({ sessionId }) {
    this.state.players.set(sessionId, new Skater({ x: Math.random() * 20, y: 0, vx: 0, vy: 0 }));
  }

  /** @param {import('@colyseus/core').Client} client */
  onLeave({ sessionId }) {
    this.state.players.delete(sessionId);
  }
}

const server = new Server({ transport: new WebSocketTransport(), greet: false });
server.define('arena', Arena);
await server.listen(Number(process.env.PORT ?? 2567), '127.0.0.1');
