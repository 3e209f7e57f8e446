version: 1
world: ./world.ts
schema:
  skaters:
    owned: true # each bot steers one row
    fields: {x: f32, z: f32, vx: f32, vz: f32, right: i8, forward: i8, boost: u8, fuel: u8}
    body: {x: x, z: z, vx: vx, vz: vz} # pose channel: field
    intents: [right, forward, boost]
    state: [fuel]
    spawn: {x: {between: [-20, 20]}, z: {between: [-20, 20]}, fuel: 60}

bots: 20
ramp: 500ms
warmup: 1s
duration: 5s
network: {rtt: 80ms, jitter: 10ms, loss: 1%}
behavior:
  right: {choose: [-1, 0, 1], every: 400ms}
  forward: {choose: [-1, 0, 1], every: 700ms}
  boost: {press: 600ms, every: 2s}

thresholds:
  - mispredictions.rate < 5%
