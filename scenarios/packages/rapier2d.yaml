# Pucks that Rapier 2D moves inside four walls. Run `npm ci` in this folder first.
version: 1
world: ./rapier2d.ts
schema:
  pucks:
    owned: true
    fields: {x: f32, z: f32, vx: f32, vz: f32, moveX: i8, moveZ: i8}
    body: {x: x, z: z, vx: vx, vz: vz}
    intents: [moveX, moveZ]
    spawn: {x: {between: [-8, 8]}, z: {between: [-8, 8]}}

bots: 20
duration: 10s
network: {rtt: 80ms}
behavior:
  moveX: {choose: [-1, 0, 1], every: 700ms}
  moveZ: {choose: [-1, 0, 1], every: 900ms}
