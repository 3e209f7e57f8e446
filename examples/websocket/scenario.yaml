# Bots for server.mjs, which they reach through adapter.go. See docs/guides/your-server.md.
version: 1
world: ./world.ts
schema:
  walkers:
    owned: true
    fields: {x: f64, z: f64, east: i8, north: i8} # JSON carries whole doubles
    body: {x: x, z: z}
    intents: [east, north]

bots: 20
duration: 10s
server: {snapshot_every: 1} # what server.mjs does; nothing here is sent to it
network: {rtt: 80ms, jitter: 10ms}
prediction: {input_redundancy: 1} # a WebSocket loses nothing
behavior:
  east: {choose: [-1, 0, 1], every: 500ms}
  north: {choose: [-1, 0, 1], every: 700ms}
