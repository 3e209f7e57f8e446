# A pile of boxes on Jolt Physics, with bots that roll their whole world back.
# Run `npm ci` in this folder first.
version: 1
world: ./world.ts

schema:
  players:
    owned: true
    predicted: true
    fields: {x: f32, y: f32, z: f32, vx: f32, vy: f32, vz: f32, moveX: i8, moveZ: i8, dash: bool, cooldown: u8}
    body: {x: x, y: y, z: z, vx: vx, vy: vy, vz: vz}
    intents: [moveX, moveZ, dash]
    state: [cooldown]
    spawn: {x: {between: [-3, 3]}, y: 0.8, z: -3}
  boxes:
    count: 24
    predicted: true
    fields:
      {x: f32, y: f32, z: f32, qx: f32, qy: f32, qz: f32, qw: f32,
       vx: f32, vy: f32, vz: f32, wx: f32, wy: f32, wz: f32, placed: bool}
    body: {x: x, y: y, z: z, qx: qx, qy: qy, qz: qz, qw: qw, vx: vx, vy: vy, vz: vz, wx: wx, wy: wy, wz: wz}
    state: [placed]

bots: 4
# Node takes some seconds to optimise Jolt, and that is not worth measuring.
ramp: 2s
warmup: 8s
duration: 15s
# Each player has a pile to itself, so that no other player is a cause.
server: {room_size: 1, snapshot_bytes: 2200}
network: broadband
prediction: {rollback: world}
behavior:
  moveX: {choose: [-1, 0, 1], every: 700ms}
  moveZ: {choose: [-1, 0, 1], every: 900ms}
  dash: {press: 200ms, every: 500ms}

# Jolt keeps contacts that no row holds, and solves them in the order of its own ids.
check: {allow: ["hidden-state:solver", order-sensitive]}
