// One Colyseus room with a body for each player, and the least game that keeps them all moving.
import { matchMaker, Room, Server } from "@colyseus/core";
import { Encoder, schema, t } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { serveReadings } from "./meter.js";
import { PATCH_HZ, TICK_HZ } from "./rates.js";

const DRAG = 0.98;
Encoder.BUFFER_SIZE = 256 * 1024;

const Body = schema({ x: t.float32(), y: t.float32(), vx: t.float32(), vy: t.float32() }, "Body");
const State = schema({ tick: t.uint32(), bodies: t.map(Body) }, "State");
const Input = schema({ ax: t.float32(), ay: t.float32() }, "Input");
const counters = { turns: 0 };

class Field extends Room {
  state = new State({ tick: 0 });
  inputs = this.defineInput(Input);

  onCreate() {
    this.autoDispose = false;
    this.patchRate = 1000 / PATCH_HZ;
    this.setFixedTimestep(({ dt }) => this.step(dt), TICK_HZ);
  }

  onJoin({ sessionId }) {
    this.state.bodies.set(sessionId, new Body({ x: Math.random() * 1000, y: Math.random() * 1000, vx: 0, vy: 0 }));
  }

  onLeave({ sessionId }) {
    this.state.bodies.delete(sessionId);
  }

  step(dt) {
    this.state.tick = ++counters.turns;
    this.state.bodies.forEach((body, id) => {
      let { vx, vy } = body;
      for (const { ax, ay } of this.inputs.get(id)) {
        vx += ax * dt;
        vy += ay * dt;
      }
      body.vx = vx * DRAG;
      body.vy = vy * DRAG;
      body.x += body.vx * dt;
      body.y += body.vy * dt;
    });
  }
}

// Without pings, overloaded bots show as slow and are not dropped.
const transport = new WebSocketTransport({ pingInterval: 0 });
const server = new Server({ transport, greet: false, gracefullyShutdown: false });
server.define("field", Field);
await server.listen(0, "127.0.0.1");
const { roomId } = await matchMaker.createRoom("field", {});
serveReadings({ port: transport.server.address().port, roomId }, counters);
