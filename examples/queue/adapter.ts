// One bot's connection to server.mjs.
import { once } from 'node:events';
import type { Connection, Join } from 'simulate';
import { WebSocket } from 'ws';

export async function connect({ url, snapshot, closed }: Join): Promise<Connection> {
  const socket = new WebSocket(url);
  socket.on('message', (data: Buffer) => {
    const { lastInput, you, players } = JSON.parse(data.toString());
    snapshot({ ack: lastInput, me: you, rows: { players }, bytes: data.length });
  });
  await once(socket, 'open');
  socket.on('close', closed);
  return { send: ({ seq, input }) => socket.send(JSON.stringify({ seq, ...input })), close: () => socket.close() };
}
