// The Node end of the frame protocol. Reads and writes block, so that room code
// can wait for an answer in the middle of a call.

import { readSync, writeSync } from 'node:fs';

/** The kinds of message, as in the Go package `frame`. */
export enum Kind {
  Hello = 1, Schema, Open, Close, Create, Remove, SetRow, Write, Pin, Configure, Update, Step, Read, Spawnable, ReadSpawns, Save, Restore,
  Program = 64, OpenScript, CloseScript, Decide, OpenRules, RowAdded, RowChanged, RowRemoved, Events, Call, Answer,
  OpenInspected = 96, ListVariables, SetVariables,
  Branches = 100,
  Done = 128, Description, Vector, Fault, Queries, Count, Gauge, Impurity, Spawns, Saved,
  Decision = 192, FieldSet, Question,
}

const MAGIC = 'SIM1';
const HEADER = 8;
const MAX_FRAME = 64 << 20;
const [input, output] = process.argv.slice(1).map(Number);

const viewOf = (bytes: Buffer) => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

function grown(bytes: Buffer, size: number): Buffer {
  const larger = Buffer.allocUnsafeSlow(2 * size);
  bytes.copy(larger);
  return larger;
}

/** Ends the process, even from under a world that replaced `process.exit`. */
export const exit = process.exit.bind(process);

/** The frame being served. One frame is in flight at a time. */
class Request {
  private bytes: Buffer = Buffer.allocUnsafeSlow(1 << 16);
  private view = viewOf(this.bytes);
  private at = 0;
  private messageEnd = 0;
  private frameEnd = 0;

  /** Waits for a frame, and exits if none will come. */
  receive(): void {
    for (let got = 0, size = HEADER; got < size; ) {
      const more = readSync(input, this.bytes, got, this.bytes.length - got, null);
      if (more === 0) exit(0);
      got += more;
      if (got >= HEADER) size = this.frameEnd = HEADER + this.view.getUint32(4, true);
      if (size > this.bytes.length) this.view = viewOf((this.bytes = grown(this.bytes, size)));
    }
    this.messageEnd = HEADER;
  }

  /** Moves to the next message. At the end of the frame it returns undefined. */
  next(): Kind | undefined {
    if (this.messageEnd === this.frameEnd) return undefined;
    const kind = this.bytes[this.messageEnd];
    this.at = this.messageEnd + 5;
    this.messageEnd = this.at + this.view.getUint32(this.at - 4, true);
    return kind;
  }

  get left(): number {
    return this.messageEnd - this.at;
  }

  bool(): boolean {
    return this.bytes[this.at++] !== 0;
  }

  u32(): number {
    return this.view.getUint32((this.at += 4) - 4, true);
  }

  f64(): number {
    return this.view.getFloat64((this.at += 8) - 8, true);
  }

  text(): string {
    const length = this.u32();
    return this.bytes.toString('utf8', this.at, (this.at += length));
  }

  /** Reads a count, and then that many items. */
  list<T>(item: () => T): T[] {
    const items = [];
    for (let left = this.u32(); left > 0; left--) items.push(item());
    return items;
  }

  /** Reads numbers into an array, from its start. */
  numbers(count: number, into: number[] = []): number[] {
    const { view, at } = this;
    for (let i = 0; i < count; i++) into[i] = view.getFloat64(at + 8 * i, true);
    this.at += 8 * count;
    return into;
  }
}

/** The frame being written. */
class Reply {
  private bytes: Buffer = Buffer.allocUnsafeSlow(1 << 16);
  private view = viewOf(this.bytes);
  private at = HEADER;
  private open = 0;

  private claim(size: number): number {
    if (this.at + size > MAX_FRAME) throw new RangeError('one call sent over 64 MB to simulate; is it looping?');
    if (this.at + size > this.bytes.length) this.view = viewOf((this.bytes = grown(this.bytes, this.at + size)));
    return (this.at += size) - size;
  }

  private end(): void {
    if (this.open > 0) this.view.setUint32(this.open - 4, this.at - this.open, true);
    this.open = 0;
  }

  /** Starts a message, which runs until the next one or `send`. */
  begin(kind: Kind): this {
    this.end();
    const at = this.claim(5);
    this.bytes[at] = kind;
    this.open = this.at;
    return this;
  }

  u32(value: number): this {
    const at = this.claim(4);
    this.view.setUint32(at, value, true);
    return this;
  }

  f64(value: number): this {
    const at = this.claim(8);
    this.view.setFloat64(at, value, true);
    return this;
  }

  text(value: string): this {
    const length = Buffer.byteLength(value);
    const at = this.u32(length).claim(length);
    this.bytes.write(value, at);
    return this;
  }

  /** Drops the messages so far, the last of which may be half written. */
  discard(): this {
    [this.at, this.open] = [HEADER, 0];
    return this;
  }

  send(): void {
    this.end();
    this.bytes.write(MAGIC, 0);
    this.view.setUint32(4, this.at - HEADER, true);
    for (let sent = 0; sent < this.at; ) sent += writeSync(output, this.bytes, sent, this.at - sent);
    this.discard();
  }
}

export const request = new Request();
export const reply = new Reply();

/** JSON in which what is not a finite number stays visible as a mistake, and does not become null. */
export const toJSON = (value: unknown): string =>
  JSON.stringify(value, (_key, item) =>
    (typeof item === 'number' && !Number.isFinite(item)) || typeof item === 'bigint' || typeof item === 'function' ? String(item) : item);

/** Sends all printing straight to standard error: a stream would queue it while we block. */
export function redirectPrinting(): void {
  const write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
    try {
      const bytes = Buffer.from(chunk);
      for (let sent = 0; sent < bytes.length; ) sent += writeSync(2, bytes, sent);
    } catch {
      // Losing a line to a full pipe is better than failing the world.
    }
    rest.find((argument) => typeof argument === 'function')?.();
    return true;
  };
  process.stdout.write = process.stderr.write = write;
}
