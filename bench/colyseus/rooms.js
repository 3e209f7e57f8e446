// Colyseus's own clients as load-test bots, against the server of examples/colyseus. Each
// sends an input every tick and decodes its room, and none predicts. Prints one line of JSON.
//   node rooms.js BOTS SECONDS
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { TICK_RATE } from "../../examples/colyseus/skate.js";

const WARMUP_MS = 2000;
const FULL_RATE = 0.98;
const PERIOD_MS = 1000 / TICK_RATE;
const [count, seconds] = process.argv.slice(2).map(Number);

const free = createServer().listen(0, "127.0.0.1");
await once(free, "listening");
const { port } = free.address();
await once(free.close(), "close");
const script = fileURLToPath(new URL("../../examples/colyseus/server.js", import.meta.url));
const server = spawn(process.execPath, [script], { env: { ...process.env, PORT: port }, stdio: ["ignore", "ignore", "inherit"] });
server.on("exit", () => process.exit(1));
process.on("exit", () => server.kill());
while (!(await fetch(`http://127.0.0.1:${port}`).catch(() => false))) await sleep(100);

// Without Node's own WebSocket, the SDK uses the ws package.
delete globalThis.WebSocket;
const { Client } = await import("@colyseus/sdk");
const client = new Client(`ws://127.0.0.1:${port}`);
const inputs = [];
while (inputs.length < count) inputs.push((await client.joinOrCreate("arena")).input());

/** One timer drives every bot, on absolute deadlines. A turn more than a period late is skipped. */
function turn(deadline) {
  inputs.forEach((input, bot) => {
    input.data.east = Math.round(Math.cos(bot + deadline / 300));
    input.data.north = Math.round(Math.sin(bot + deadline / 300));
    input.send();
  });
  const next = Math.max(deadline + PERIOD_MS, performance.now() - PERIOD_MS);
  setTimeout(turn, Math.max(0, Math.ceil(next - performance.now())), next);
}

const acknowledged = () => inputs.reduce((total, input) => total + input.lastProcessed, 0);

turn(performance.now());
await sleep(WARMUP_MS);
const before = { cpu: process.cpuUsage(), at: performance.now(), acknowledged: acknowledged() };
await sleep(seconds * 1000);
const { user, system } = process.cpuUsage(before.cpu);
const elapsed = (performance.now() - before.at) / 1000;
console.log(
  JSON.stringify({
    // A window's edges can cut off one patch, which acknowledges two inputs.
    fullRate: ((acknowledged() - before.acknowledged) / count + 2) / elapsed >= TICK_RATE * FULL_RATE,
    cpuMs: (user + system) / 1000 / elapsed / count,
    rssMB: process.memoryUsage.rss() / 1e6,
    node: process.versions.node,
  }),
);
process.exit();
