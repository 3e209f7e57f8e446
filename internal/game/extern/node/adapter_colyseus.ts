// The adapter for a Colyseus room, over the project's own client. The room's `defineInput`
// gives the client an input to send, and with each patch the count of inputs that it has taken.

import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { AdapterModule } from 'simulate';
import { refuse } from './adapter_pipe.ts';
import type { Declared } from './adapter_records.ts';

/** As the Go type `scenarios.Colyseus` writes it. */
export interface ColyseusRoom {
  room: string;
  options: Record<string, unknown> | null;
  state: Record<string, string> | null;
}

/** What is used of the client's InputHandle. */
interface InputHandle {
  data: Record<string, unknown>;
  send(): unknown;
  lastProcessed: number;
  stepSeconds?: number;
}

const CLIENT = '@colyseus/sdk';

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

export function colyseusAdapter({ room: name, options, state: maps }: ColyseusRoom, schema: Declared[], where: string): AdapterModule {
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
      let left = false;
      room.onMessage('*', () => {});
      room.onLeave((code: number) => {
        left = true;
        closed(code);
      });
      room.onStateChange((state: unknown) => snapshot({ ack: handle.lastProcessed, me: room.sessionId, rows: rowsOf(state) }));
      return {
        send({ input }) {
          for (const field in input) {
            if (!(field in handle.data)) refuse(`${where}: the room's input has no "${field}"; give the world's inputs the names that defineInput() has`);
            handle.data[field] = input[field];
          }
          handle.send();
        },
        event: ({ name, data }) => room.send(name, data),
        close: () => void (left || room.leave()),
      };
    },
  };
}
