# A voxel shooter. Bots aim at where they see a target, which is in the past.
# The room judges each shot twice: rewound to what the shooter saw, and as the
# server stands when the shot arrives. Compare the two hit counters.
version: 1
world: ./world.ts
room: ./room.ts
schema:
  soldiers:
    owned: true
    fields: {x: f32, y: f32, z: f32, vy: f32, east: i8, south: i8, jump: u8}
    body: {x: x, y: y, z: z, vy: vy}
    intents: [east, south, jump]
    spawn: {x: {between: [2, 30]}, y: 5, z: {between: [2, 30]}}

bots: 16
duration: 10s
server: {room_size: 16, history: 30}
network: {rtt: 120ms, jitter: 5ms}
behavior: ./hunter.ts

thresholds:
  - counters.hits_with_rewind > 0
  - mispredictions.rate < 2%
