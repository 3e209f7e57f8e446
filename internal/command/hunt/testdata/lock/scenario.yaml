world: ./world.ts
room: ./room.ts
schema:
  players: {owned: true, fields: {a: u8, b: u8, c: u8, d: u8}, intents: [a, b, c, d]}
behavior:
  a: {press: 50ms, every: 3s}
  b: {press: 50ms, every: 3s}
  c: {press: 50ms, every: 3s}
  d: {press: 50ms, every: 3s}
