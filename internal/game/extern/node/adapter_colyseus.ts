// The adapter for a Colyseus room, over the project's own client. The room's `defineInput`
// gives the client an input to send, and with each patch the count of inputs that it has taken.

import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { AdapterModule } from 'simulate';
import { note, refuse } from './adapter_pipe.ts';
import type { Declared } from './adapter_records.ts';

/** As the Go type `scenarios.Colyseus` writes it. */
export interface ColyseusRoom {
  room: string;
  options: Record<string, unknown> | null;
  state: Record<string, string> | null;
  seq: string;
}

/** What is used of the client's InputHandle. */
interface InputHandle {
  data: Record<string, unknown>;
  send(): unknown;
  lastProcessed: number;
  sentCount: number;
  stepSeconds?: number;
}

const CLIENT = '@colyseus/sdk';
/** A room's default bufferMaxSize. The oldest input of a full buffer is acknowledged, though nothing took it. */
const BUFFER = 32;

function loadClient(where: string): any {
  const require = createRequire(join(process.cwd(), 'adapter.js'));
  try {
    require.resolve(CLIENT);
  } catch {
    refuse(`${where}: bots join with the project's own ${CLIENT}, 0.18 or later, which is not installed in or above ${process.cwd()}; run \`npm install ${CLIENT}\` there`);
  }
  // The client then uses the ws package, which costs less than Node's own WebSocket.
  Reflect.deleteProperty(globalThis, 'WebSocket');
  return require(CLIENT).Client;
}

function inputOf(room: any, timestep: number, where: string): InputHandle {
  let handle: InputHandle;
  try {
    handle = room.input();
  } catch {
    refuse(`${where}: the room "${room.name}" has no input: it needs Colyseus 0.18 or later, and a call of defineInput(). For inputs that are messages, write an adapter module`);
  }
  if (handle.stepSeconds !== undefined && Math.abs(handle.stepSeconds / timestep - 1) > 1e-6) {
    const rate = (seconds: number): number => Number((1 / seconds).toFixed(3));
    refuse(`${where}: the room runs ${rate(handle.stepSeconds)} steps a second and the bots ${rate(timestep)}; export timestep = 1 / ${rate(handle.stepSeconds)} from the world`);
  }
  return handle;
}

/** Returns what to call on each patch, to name the ways of taking inputs whose acks say nothing of the state. */
function ackWatcher(handle: InputHandle): () => void {
  let [stuck, full] = [0, 0];
  return () => {
    const { lastProcessed: ack, sentCount: sent } = handle;
    stuck = ack <= 1 && sent > 2 * BUFFER ? stuck + 1 : 0;
    full = ack > 1 && sent - ack === BUFFER ? full + 1 : 0;
    if (stuck > BUFFER / 4 && ack === 0) note('stuck', 'The room went on without acknowledging any input. It must take them from its buffer, so bufferMaxSize cannot be 0.');
    if (stuck > BUFFER / 4 && ack === 1) note('stuck', 'The room acknowledged only the first input. If defineInput() has a seqField, name it as adapter.colyseus.seq.');
    if (full > BUFFER / 4) {
      note('full', `The room's buffer stayed full, with acks ${BUFFER} inputs behind. If it reads only the latest input, every client that predicts is corrected: take them with drain() or next().`);
    }
  };
}

export function colyseusAdapter({ room: name, options, state: maps, seq: seqField }: ColyseusRoom, schema: Declared[], where: string): AdapterModule {
  const Client = loadClient(where);
  const paths = schema.map((collection) => [collection.name, (maps?.[collection.name] ?? collection.name).split('.')] as const);

  function rowsOf(state: any): Record<string, any> {
    const rows: Record<string, any> = {};
    for (const [collection, path] of paths) {
      rows[collection] = path.reduce((holder, key) => holder?.[key], state);
      if (rows[collection] === undefined && !(path[0] in state)) {
        refuse(`${where}: the room's state has no "${path.join('.')}"; name the map that holds these rows, as in state: {${collection}: ${Object.keys(state.toJSON()).at(-1)}}`);
      }
      rows[collection] ??= {};
    }
    return rows;
  }

  return {
    async connect({ url, timestep, snapshot, closed }) {
      const room = await new Client(url).joinOrCreate(name, options ?? {});
      room.reconnection.enabled = false; // the room would count inputs from 0 again
      const handle = inputOf(room, timestep, where);
      if (seqField && !(seqField in handle.data)) refuse(`${where}: the room's input has no "${seqField}"; seq names the seqField of defineInput()`);
      const watchAcks = ackWatcher(handle);
      let [left, bytes] = [false, 0];
      const { events } = room.connection;
      const receive = events.onmessage;
      events.onmessage = (message: { data: ArrayBuffer }) => {
        bytes += message.data.byteLength;
        receive(message);
      };
      room.onMessage('*', () => {});
      room.onLeave((code: number) => {
        left = true;
        closed(code);
      });
      room.onStateChange((state: unknown) => {
        watchAcks();
        snapshot({ ack: handle.lastProcessed, me: room.sessionId, rows: rowsOf(state), bytes });
        bytes = 0;
      });
      return {
        send({ seq, input }) {
          for (const field in input) {
            if (!(field in handle.data)) refuse(`${where}: the room's input has no "${field}"; give the world's inputs the names that defineInput() has`);
            handle.data[field] = input[field];
            // A quantized field rounds as it is set, and Colyseus's own client predicts with what is left.
            if (handle.data[field] !== input[field]) {
              note(field, `The room's input rounds ${field}, such as ${input[field]} to ${handle.data[field]}. Bots predict with the first, so the world's step must round it likewise.`);
            }
          }
          if (seqField) handle.data[seqField] = seq;
          handle.send();
        },
        event: ({ name, data }) => room.send(name, data),
        close: () => void (left || room.leave()),
      };
    },
  };
}
