# A rigid-body yard on Rapier: characters, crate piles, platforms, joints and a ragdoll.
# Run `npm ci` in this folder first.
version: 1
world: ./world.ts
room: ./room.ts

schema:
  players:
    owned: true
    fields: {x: f32, y: f32, z: f32, vx: f32, vy: f32, vz: f32, moveX: i8, moveZ: i8, jump: u8}
    body: {x: x, y: y, z: z, vx: vx, vy: vy, vz: vz}
    intents: [moveX, moveZ, jump]
    spawn: {x: {between: [-28, 28]}, y: 5, z: {between: [-28, 28]}}
  # The world puts each server-owned body in its place when `placed` is 0.
  crates:
    count: 48
    predicted: true
    fields: &rigid-fields
      {x: f32, y: f32, z: f32, qx: f32, qy: f32, qz: f32, qw: f32,
       vx: f32, vy: f32, vz: f32, wx: f32, wy: f32, wz: f32, placed: u8}
    body: &rigid-body
      {x: x, y: y, z: z, qx: qx, qy: qy, qz: qz, qw: qw, vx: vx, vy: vy, vz: vz, wx: wx, wy: wy, wz: wz}
    state: [placed]
  props:
    count: 7
    predicted: true
    fields: *rigid-fields
    body: *rigid-body
    state: [placed]
  limbs:
    count: 6
    predicted: true
    fields:
      {x: f32, y: f32, z: f32, qx: f32, qy: f32, qz: f32, qw: f32,
       vx: f32, vy: f32, vz: f32, wx: f32, wy: f32, wz: f32, placed: u8, phase: u16}
    body: *rigid-body
    state: [placed, phase]
  platforms:
    count: 2
    predicted: true
    fields: {x: f32, y: f32, z: f32, vx: f32, placed: u8, phase: u16}
    body: {x: x, y: y, z: z, vx: vx}
    state: [placed, phase]
  gates:
    count: 1
    fields: {x: f32, y: f32, z: f32, placed: u8}
    body: {x: x, y: y, z: z}
    state: [placed]

bots: 25
# Node takes some seconds to optimise Rapier, and that is not worth measuring.
ramp: 4s
warmup: 6s
duration: 20s
server:
  visible_bodies: 16
  max_passes: 4
network: broadband
behavior:
  moveX: {choose: [-1, 0, 1], every: 900ms}
  moveZ: {choose: [-1, 0, 1], every: 1100ms}
  jump: {press: 50ms, every: 3s}

# Every predicting bot steps a Rapier world of its own, so most only interpolate.
predict: false
cohorts:
  - {name: predicting, count: 4, predict: true}

# Rapier keeps contacts that no row holds, and solves them in creation order.
check: {allow: [hidden-state, order-sensitive]}

thresholds:
  - queries.truncated == 0
  - mispredictions.distance.p99 < 1
