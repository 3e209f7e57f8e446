// A second decoder of the wire protocol, written from docs/reference/protocol.md and not from the Go code, to
// show that the document is enough. Usage: node decoder.mjs protocol-vectors.json
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";

const types = {
  u8: [1, "readUInt8"], i8: [1, "readInt8"], u16: [2, "readUInt16LE"], i16: [2, "readInt16LE"],
  u32: [4, "readUInt32LE"], i32: [4, "readInt32LE"], f32: [4, "readFloatLE"], f64: [8, "readDoubleLE"],
};

class Reader {
  constructor(hex) { this.rest = Buffer.from(hex, "hex"); }
  get done() { return this.rest.length === 0; }
  take(size) {
    assert(size <= this.rest.length, "bytes are missing");
    const taken = this.rest.subarray(0, size);
    this.rest = this.rest.subarray(size);
    return taken;
  }
  value(type) { const [size, read] = types[type]; return this.take(size)[read](0); }
  u8() { return this.value("u8"); }
  mask() {
    for (let bits = 0n, shift = 0n; ; shift += 7n) {
      const byte = this.u8();
      bits |= BigInt(byte & 127) << shift;
      if (byte < 128) return bits;
    }
  }
  uvarint() { return Number(this.mask()); }
  micros() { const n = this.uvarint(); return n % 2 === 0 ? n / 2 : -(n + 1) / 2; }
  id() { return this.take(this.u8()).toString("utf8"); }
  doubles(count) { return times(count, () => this.value("f64")); }
}

const times = (count, read) => Array.from({ length: count }, read);

function schemaHash(schema) {
  const quote = (name) => `"${name.replace(/["\\]/g, "\\$&")}"`;
  const list = (items = [], show = quote) => `[${items.map((item) => show(item)).join(" ")}]`;
  const lines = schema.map(({ name, owned = false, fields, body = {}, intents, state }) => [
    quote(name),
    owned,
    list(fields, (field) => `{${quote(field.name)} ${quote(field.type)}}`),
    "map" + list(Object.keys(body).sort(), (channel) => `${quote(channel)}:${quote(body[channel])}`),
    list(intents),
    list(state),
  ].join(" ") + "\n");
  return createHash("sha256").update(lines.join("")).digest("hex").slice(0, 16);
}

function input(schema, hex) {
  const intents = schema.filter(({ owned }) => owned)
    .flatMap(({ fields, intents = [] }) => intents.map((name) => fields.find((field) => field.name === name)));
  const r = new Reader(hex);
  assert.equal(r.u8(), 1);
  const head = { sequence: r.uvarint(), ack: r.uvarint(), step: r.uvarint(), count: r.u8() };
  const values = times(head.count, () => intents.map(({ type }) => r.value(type))).flat();
  assert(r.done, "bytes are left over");
  return { ...head, values };
}

// Applies a snapshot to the view, a map from serial to row, and returns its header.
function snapshot(schema, hex, view) {
  const r = new Reader(hex);
  assert.equal(r.u8(), 2);
  const head = {
    complete: (r.u8() & 1) === 1, sequence: r.uvarint(), step: r.uvarint(), due: r.micros(), sent: r.micros(),
    echo: r.uvarint(), echo_arrived: r.micros(), received: r.uvarint(), inputs_due: r.uvarint(), inputs_late: r.uvarint(),
  };
  while (!r.done) {
    const entry = r.uvarint(), serial = Math.floor(entry / 4), op = entry % 4;
    if (op === 3) {
      view.delete(serial);
    } else if (op === 0) {
      const { fields, values } = view.get(serial), mask = r.mask();
      fields.forEach(({ type }, i) => { if ((mask >> BigInt(i)) & 1n) values[i] = r.value(type); });
    } else {
      const { fields } = schema[r.u8()];
      view.set(serial, { fields, id: r.id(), own: op === 2, values: fields.map(({ type }) => r.value(type)) });
    }
  }
  return head;
}

function truth(schema, hex) {
  const r = new Reader(hex);
  function fact() {
    const serial = r.uvarint(), collection = r.u8(), flags = r.u8(), id = r.id();
    const { fields, state = [] } = schema[collection], width = 13 + state.length;
    return {
      serial, collection, id, after: r.doubles(width), applied: r.doubles(fields.length),
      ...(flags & 1 && { before: r.doubles(width) }),
      ...(flags & 2 && { missed: true }),
      ...(flags & 4 && { overridden: true }),
    };
  }
  const answer = { everyone: (r.u8() & 1) === 1, from: r.uvarint(), steps: times(r.uvarint(), () => times(r.uvarint(), fact)) };
  assert(r.done, "bytes are left over");
  return answer;
}

const vectors = JSON.parse(readFileSync(process.argv[2], "utf8"));
const { schema } = vectors;
assert.equal(schemaHash(schema), vectors.schema_hash);
for (const { hex, ...meaning } of vectors.inputs) assert.deepEqual(input(schema, hex), meaning);
const view = new Map();
for (const { hex, view_afterwards: rows, ...meaning } of vectors.snapshots) {
  assert.deepEqual(snapshot(schema, hex, view), meaning);
  assert.deepEqual(Object.fromEntries([...view].map(([serial, row]) => [serial, row.values])), rows);
}
assert.deepEqual(truth(schema, vectors.truth.hex), vectors.truth.meaning);
console.log(`${vectors.inputs.length} inputs, ${vectors.snapshots.length} snapshots, the truth and the hash agree`);
