// The Node host: it serves simulate's frames with the user's modules, until its input closes.

import { running, sendImpurities, watchSources } from './audit.ts';
import { sendBranches } from './branches.ts';
import { describe } from './describe.ts';
import { catchEndings, dieOf } from './fault.ts';
import { InspectedWorld } from './inspected.ts';
import { Meter, sendTallies } from './meter.ts';
import { Kind, redirectPrinting, reply, request, toJSON } from './pipe.ts';
import { type Copy, install, manifest, newCopy } from './program.ts';
import { watchReads } from './reads.ts';
import { Rules, roomExports } from './room.ts';
import { factoryOf } from './room_config.ts';
import { readParams, readSchema } from './schema.ts';
import { inspectedCopy, opening } from './scopes.ts';
import { Script } from './script.ts';
import { Spawns, readSpawnable } from './spawns.ts';
import { startWatchdog, waiting, working } from './watchdog.ts';
import { World, buildStepper } from './world.ts';

const worlds: (World | undefined)[] = [];
const rooms = new Map<World, Rules>();
const scripts = new Map<number, Script>();
/** Audited worlds share this copy of the modules, so that state kept in a module shows. */
let auditedCopy: Copy | undefined;
/** A copy that is evaluated as the process starts, so that the first world does not wait for the packages. */
let firstCopy: Copy | undefined;
/** Whether this process was started only to describe the modules. */
let probing = false;

function world(): World {
  const found = worlds[request.u32()]!;
  running.audited = found.audited;
  return found;
}

const rules = () => rooms.get(worlds[request.u32()]!)!;

/** Serves the current message. Those that evaluate a module return a promise. */
function serve(kind: Kind): Promise<void> | void {
  working();
  running.audited = false;
  running.random = undefined;
  switch (kind) {
    case Kind.Pin: return world().pin();
    case Kind.Step: return world().step();
    case Kind.Read: return world().read();
    case Kind.ReadSpawns: return world().spawns.send();
    case Kind.SetRow: return world().setRow();
    case Kind.Write: return world().write();
    case Kind.Update: return world().update();
    case Kind.Create: return world().create();
    case Kind.Remove: return world().remove();
    case Kind.Save: return world().save();
    case Kind.Restore: return world().restore();
    case Kind.Configure: return world().configure();
    case Kind.Open: return open(false);
    case Kind.OpenInspected: return open(true);
    case Kind.ListVariables: return (world() as InspectedWorld).listVariables();
    case Kind.SetVariables: return (world() as InspectedWorld).setVariables();
    case Kind.Close: return close();
    case Kind.OpenRules: return openRules();
    case Kind.RowAdded: return rules().rows.added();
    case Kind.RowChanged: return rules().rows.changed();
    case Kind.RowRemoved: return rules().rows.removed();
    case Kind.Events: return rules().readEvents();
    case Kind.Call: return rules().call();
    case Kind.OpenScript: return openScript();
    case Kind.Decide: return scripts.get(request.u32())!.decide();
    case Kind.CloseScript: return void scripts.delete(request.u32());
    case Kind.Branches: return branches();
    case Kind.Program: return program();
    case Kind.Hello: return hello();
    case Kind.Schema: return readSchema();
    case Kind.Spawnable: return readSpawnable();
    default: throw new Error(`unknown message ${kind}`);
  }
}

function program(): Promise<void> {
  probing = request.bool();
  if (probing) watchReads();
  return install(JSON.parse(request.text()));
}

async function hello(): Promise<void> {
  readParams();
  if (!probing && Object.keys(manifest.packages).length > 0) await (firstCopy = newCopy())[0]();
  const description = toJSON(probing ? await describe() : {});
  reply.begin(Kind.Description).text(description);
}

function branches(): void {
  firstCopy = undefined; // it was compiled before anything was counted
  sendBranches();
}

async function open(inspected: boolean): Promise<void> {
  const [id, cap, server, counted, audited] = [request.u32(), request.u32(), request.bool(), request.bool(), request.bool()];
  if (inspected) opening.kept = [];
  const copy = inspected ? inspectedCopy() : audited ? (auditedCopy ??= newCopy()) : (firstCopy ?? newCopy());
  if (copy === firstCopy) firstCopy = undefined;
  const meter = new Meter(id, cap, counted);
  const spawns = new Spawns();
  running.audited = audited;
  const side = server ? 'server' : 'client';
  worlds[id] = new (inspected ? InspectedWorld : World)(copy, buildStepper(await factoryOf(copy, side), side, meter, spawns), meter, audited, spawns);
  opening.kept = undefined;
}

function close(): void {
  const id = request.u32();
  worlds[id]!.close();
  rooms.delete(worlds[id]!);
  worlds[id] = undefined;
}

async function openRules(): Promise<void> {
  const owner = worlds[request.u32()]!;
  rooms.set(owner, new Rules(owner, await roomExports(owner.copy), awaitAnswer));
}

async function openScript(): Promise<void> {
  scripts.set(request.u32(), await Script.open());
}

function finishReply(): void {
  running.audited = false;
  sendTallies();
  sendImpurities();
  reply.begin(Kind.Done).send();
}

function awaitRequest(): void {
  waiting();
  request.receive();
}

/** Serves what simulate sends while room code waits, such as the body of a row that it added. */
function awaitAnswer(): void {
  try {
    for (;;) {
      finishReply();
      awaitRequest();
      for (let kind; (kind = request.next()) !== undefined; ) {
        if (kind === Kind.Answer) return working();
        serve(kind);
      }
    }
  } catch (thrown) {
    dieOf(thrown); // the world threw, which room code must not catch
  }
}

/** Serves a frame, or as much of it as comes before a message that must be awaited. */
function serveUntilPromise(): unknown {
  for (let kind; (kind = request.next()) !== undefined; ) {
    const pending = serve(kind);
    if (pending) return pending;
  }
  return undefined;
}

async function main(): Promise<void> {
  for (let frames = 1; ; frames++) {
    awaitRequest();
    for (let pending; (pending = serveUntilPromise()); ) {
      await pending;
      // A WebAssembly module resolves outside the event loop, and Node goes back in only when
      // its compiler threads are idle. Go back now: once the engine is hot that takes seconds.
      await new Promise(setImmediate);
    }
    // Promises, and now and then the engine's own tasks, need a turn of the event loop.
    await (frames % 32 === 0 ? new Promise(setImmediate) : undefined);
    finishReply();
  }
}

redirectPrinting();
catchEndings();
watchSources();
startWatchdog();
main().catch(dieOf);
