// The process that runs an adapter for all the bots, until its input closes. Unlike a world's
// host it never blocks on its input, since the adapter's sockets need the event loop.
//
// It reads lines of JSON: a Setup, and then Orders. It writes frames of the messages in adapter_pipe.ts.

import { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import type { AdapterModule, Connection } from 'simulate';
import { type ColyseusRoom, colyseusAdapter } from './adapter_colyseus.ts';
import { Message, refuse, tell } from './adapter_pipe.ts';
import { type Declared, type Field, Snapshots, inputMaker } from './adapter_records.ts';
import { catchEndings, describeThrown, dieOf, subject } from './fault.ts';
import { exit, redirectPrinting } from './pipe.ts';
import type { Plan } from './plain_plan.ts';
import { type Manifest, install, newCopy } from './program.ts';
import { startWatchdog, working } from './watchdog.ts';

/** As the Go type `adapterSetup` writes it. */
interface Setup {
  program: Manifest;
  name: string;
  colyseus: ColyseusRoom | null;
  schema: Declared[];
  input: Field[] | null;
  plain: Plan | null;
  params: Record<string, unknown> | null;
  timestep: number;
  /** Whether the server numbers its steps, and does not acknowledge inputs. */
  numbered: boolean;
}

type Order =
  | [kind: 'connect', bot: number, url: string]
  | [kind: 'input', bot: number, number: number, ...values: number[]]
  | [kind: 'event', bot: number, name: string, step: number, data: unknown]
  | [kind: 'close', bot: number]
  | [kind: 'ping'];

/** How often the process shows that its event loop turns. */
const BEAT_MS = 100;
/** How long connections have to say goodbye. */
const FAREWELL_MS = 100;

let setup: Setup;
let adapter: AdapterModule;
let snapshots: Snapshots;
let makeInput: ReturnType<typeof inputMaker>;
const bots = new Map<number, Bot>();

class Bot {
  private connection: Connection | undefined;
  /** The last `seq` that was sent, and for a server with numbered steps the last step. */
  private seq = 0;
  private step = -Infinity;

  constructor(private readonly number: number) {}

  private get open(): boolean {
    return bots.get(this.number) === this;
  }

  async connect(url: string): Promise<void> {
    let connection;
    try {
      connection = await adapter.connect({
        url,
        bot: this.number,
        params: setup.params ?? {},
        timestep: setup.timestep,
        snapshot: (given) => void (this.open && snapshots.send(this.number, given, this.seq)),
        closed: (reason) => this.end(typeof reason === 'string' || typeof reason === 'number' || reason instanceof Error ? ` (${reason})` : ''),
      });
    } catch (thrown) {
      return this.fail(explain(thrown));
    }
    if (typeof connection?.send !== 'function') refuse(`${setup.name}: connect() must return { send, close }`);
    this.connection = connection;
    if (this.open) tell(Message.Joined).u32(this.number);
    else connection.close?.();
  }

  send(number: number, values: number[]): void {
    if (!setup.numbered) return void this.connection!.send({ seq: (this.seq = number), step: number, input: makeInput(values) });
    // A step comes again in later messages, in case this one is lost.
    if (number > this.step) this.connection!.send({ seq: ++this.seq, step: (this.step = number), input: makeInput(values) });
  }

  sendEvent(name: string, step: number, data: unknown): void {
    if (!this.connection!.event) refuse(`${setup.name}: the behavior sends the event "${name}", so connect() must return an event() too`);
    this.connection!.event({ name, step, data });
  }

  private end(detail: string): void {
    this.fail(`the server closed the connection${detail}`);
  }

  private fail(reason: string): void {
    if (!this.open) return;
    tell(Message.Closed).u32(this.number).text(reason.slice(0, 1000));
    this.close();
  }

  close(): void {
    bots.delete(this.number);
    this.connection?.close?.();
  }
}

/** Says why a bot could not join. A client library may reject with a socket's event, or hide the reason in a cause. */
function explain(thrown: any): string {
  const { message, location } = describeThrown(thrown?.error ?? thrown);
  const cause = thrown?.cause ?? thrown?.errors?.[0];
  return `${location || setup.name}: ${message}${cause instanceof Error ? ` (${cause.message})` : ''}`;
}

function obey(order: Order): void {
  switch (order[0]) {
    case 'input': return bots.get(order[1])?.send(order[2], order.slice(3) as number[]);
    case 'ping': return tell(Message.Pong).send();
    case 'event': return bots.get(order[1])?.sendEvent(order[2], order[3], order[4]);
    case 'close': return bots.get(order[1])?.close();
    case 'connect': return void bots.set(order[1], new Bot(order[1])).get(order[1])!.connect(order[2]);
  }
}

async function load(line: string): Promise<void> {
  setup = JSON.parse(line);
  await install(setup.program);
  adapter = setup.colyseus ? colyseusAdapter(setup.colyseus, setup.schema, setup.name) : ((await newCopy()[0]()) as AdapterModule);
  if (typeof adapter.connect !== 'function') refuse(`${setup.name}: an adapter must export a function named connect`);
  const { transport = 'reliable' } = adapter;
  if (transport !== 'reliable' && transport !== 'datagram') refuse(`${setup.name}: export transport as 'reliable' or 'datagram', not '${transport}'`);
  snapshots = new Snapshots(setup.schema, setup.plain, setup.numbered);
  makeInput = inputMaker(setup.input ?? [], setup.plain);
  tell(Message.Ready).u32(Number(transport === 'datagram'));
}

/** A socket's error that nothing listens for is the server's absence, and no mistake in the adapter. */
function noticeLostServer(thrown: any): void {
  if (/^E(CONN|PIPE|HOSTUNREACH|NETUNREACH|NOTFOUND|TIMEDOUT)/.test(thrown?.code)) tell(Message.Lost).text(explain(thrown)).send();
}

function leave(): void {
  for (const bot of bots.values()) bot.close();
  setTimeout(exit, FAREWELL_MS, 0);
}

subject.name = 'adapter';
redirectPrinting();
process.on('uncaughtException', noticeLostServer);
catchEndings();
startWatchdog();
working();
setInterval(working, BEAT_MS);
createInterface({ input: new Socket({ fd: Number(process.argv[1]), readable: true, writable: false }) })
  .on('line', (line) => (setup ? obey(JSON.parse(line)) : load(line).catch(dieOf)))
  .on('close', leave);
