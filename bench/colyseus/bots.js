// Colyseus bots. Each sends an input every tick and decodes the whole room, and none predicts.
import { serveReadings } from "./meter.js";
import { INPUT_HZ } from "./rates.js";

const JOINS_AT_ONCE = 20;
const PERIOD_MS = 1000 / INPUT_HZ;
const [port, roomId, count] = process.argv.slice(2);

// Without Node's own WebSocket, the SDK uses the ws package.
delete globalThis.WebSocket;
const { Client } = await import("@colyseus/sdk");
const client = new Client(`ws://127.0.0.1:${port}`);
const counters = { turns: 0, patches: [] };
const bots = [];

async function join() {
  const room = await client.joinById(roomId);
  const number = bots.push({ input: room.input(), phase: Math.random() * 2 * Math.PI }) - 1;
  counters.patches[number] = 0;
  room.onStateChange(() => counters.patches[number]++);
}

/** One timer drives every bot, on absolute deadlines. A turn more than a period late is skipped. */
function turn(deadline) {
  counters.turns++;
  for (const { input, phase } of bots) {
    input.data.ax = 100 * Math.cos(phase + deadline / 1000);
    input.data.ay = 100 * Math.sin(phase + deadline / 1000);
    input.send();
  }
  const next = Math.max(deadline + PERIOD_MS, performance.now() - PERIOD_MS);
  setTimeout(turn, Math.max(0, Math.ceil(next - performance.now())), next);
}

while (bots.length < count) {
  await Promise.all(Array.from({ length: Math.min(JOINS_AT_ONCE, count - bots.length) }, join));
}
process.on("message", (message) => message === "play" && turn(performance.now()));
serveReadings({}, counters);
