// Runs one Colyseus room on loopback, and its bots in some processes. Prints one line of JSON.
//   node bench.js [--bots 160] [--processes 1] [--seconds 4]
import { fork } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { INPUT_HZ, PATCH_HZ, TICK_HZ } from "./rates.js";

const WARMUP_MS = 2000;
const FULL_RATE = 0.98;

const option = (value) => ({ type: "string", default: value });
const { values } = parseArgs({ options: { bots: option("160"), processes: option("1"), seconds: option("4") } });
const [bots, processes, seconds] = [values.bots, values.processes, values.seconds].map(Number);

/** Sends a child a message, and resolves with its answer. */
async function ask(child, message) {
  child.send(message);
  const [answer] = await once(child, "message");
  return answer;
}

/** Starts a script, which ends when this process does, and resolves once it is ready. */
async function start(script, ...args) {
  const child = fork(new URL(script, import.meta.url), args.map(String), { stdio: ["ignore", "ignore", "inherit", "ipc"] });
  child.on("exit", () => process.exit(1));
  const [ready] = await once(child, "message");
  return { child, ready };
}

const { child: server, ready } = await start("server.js");
const shares = Array.from({ length: processes }, (_, i) => Math.ceil((bots - i) / processes));
const drivers = await Promise.all(shares.map(async (share) => (await start("bots.js", ready.port, ready.roomId, share)).child));
const children = [server, ...drivers];
for (const driver of drivers) driver.send("play");

await sleep(WARMUP_MS);
const read = () => Promise.all(children.map((child) => ask(child, "read")));
const before = await read();
await sleep(seconds * 1000);
const after = await read();

const [room, ...driven] = after.map((reading, i) => {
  const elapsed = reading.seconds - before[i].seconds;
  return {
    cores: (reading.cpuSeconds - before[i].cpuSeconds) / elapsed,
    rssMB: reading.rssMB,
    hz: (reading.turns - before[i].turns) / elapsed,
    // A window's edges can cut off one patch, which would be 1% of a short one.
    patchHz: reading.patches?.map((count, bot) => (count - before[i].patches[bot] + 1) / elapsed),
  };
});
const sum = (field) => driven.reduce((total, driver) => total + driver[field], 0);
const rates = {
  tickHz: room.hz,
  inputHz: Math.min(...driven.map((driver) => driver.hz)),
  patchHz: Math.min(...driven.flatMap((driver) => driver.patchHz)),
};
console.log(
  JSON.stringify({
    fullRate: rates.tickHz >= TICK_HZ * FULL_RATE && rates.inputHz >= INPUT_HZ * FULL_RATE && rates.patchHz >= PATCH_HZ * FULL_RATE,
    ...rates,
    cpuMs: (sum("cores") * 1000) / bots,
    rssMB: sum("rssMB"),
    server: { cores: room.cores, rssMB: room.rssMB },
    node: process.versions.node,
  }),
);
process.exit();
