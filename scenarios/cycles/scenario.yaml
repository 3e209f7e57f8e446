# Light cycles: state fields, drones that the room steers, and step results.
# Only the room knows the trails, so each crash reaches its rider as a correction.
version: 1
world: ./world.ts
room: ./room.ts
schema:
  riders:
    owned: true
    fields: {x: f32, z: f32, turn: i8, boost: u8, heading: u8, along: u8, fuel: u8, parked: u8}
    body: {x: x, z: z}
    intents: [turn, boost]
    state: [heading, along, fuel, parked]
    spawn: {x: {between: [-40, 40]}, z: {between: [-40, 40]}, heading: {between: [0, 3]}}
  drones:
    count: 4
    fields: {x: f32, z: f32, turn: i8, boost: u8, heading: u8, along: u8, fuel: u8, parked: u8}
    body: {x: x, z: z}
    intents: [turn, boost]
    state: [heading, along, fuel, parked]
    spawn: {x: {between: [-40, 40]}, z: {between: [-40, 40]}, heading: {between: [0, 3]}}

bots: 24
duration: 10s
server: {room_size: 12}
network: {rtt: 80ms, jitter: 5ms}
behavior:
  turn: {choose: [-1, 0, 0, 0, 1], every: 150ms}
  boost: {press: 400ms, every: 2500ms}

thresholds:
  - counters.crashes > 0
  - mispredictions.rate < 5%
