# Frozen with the recordings beside it. It makes every kind of call that format 1 has, and ends in a crash.
version: 1
world: ./world.js
room: ./room.js
params: {grip: 0.9, edge: 100}
schema:
  skaters:
    owned: true
    fields: {x: f32, z: f64, vx: f32, steer: i8, stride: u8, heat: i16}
    body: {x: x, z: z, vx: vx}
    intents: [steer]
    state: [stride, heat]
    spawn: {x: {between: [-1, 1]}}
  pucks:
    count: 1
    fields: {x: f32}
    body: {x: x}
bots: 3
ramp: 0s
warmup: 500ms
duration: 2s
server: {room_size: 2}
network: {rtt: 60ms, loss: 15%}
prediction: {input_redundancy: 1}
behavior:
  steer: {choose: [-1, 1], every: 100ms}
events:
  - {at: 400ms, wake: true}
  - {at: 900ms, stall: 50ms}
  - {at: 1500ms, leave: 1}
