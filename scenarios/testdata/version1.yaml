# Every key of format 1, none at its default.
version: 1
world: ./wörld files/world.ts
room: ./room.ts
params: {crates: 40, map: {name: "007", wrap: true, walls: [1, 2.5]}}
schema:
  skaters:
    owned: true
    predicted: true
    fields: {z: f32, x: f32, vx: f32, steer: f32, aim: f32, home: f32, gear: u8, boost: u8, fuel: u8}
    body: {x: x, z: z, vx: vx}
    intents: [steer, aim, home, gear, boost]
    state: [fuel]
    spawn: {x: {between: [-20, 20]}, fuel: 100}
  cones:
    count: 4
    fields: {x: f64}
bots: 50
seed: 18446744073709551615
ramp: 1s
warmup: 500ms
duration: 1m30s
server:
  tick_rate: 30
  snapshot_every: 3
  max_passes: 4
  max_frame_time: 250ms
  room_size: 10
  visible_bodies: 0
  missing_input: idle
  query_cap: 8
  history: 240
  pass_cost: 1ms
  body_cost: 2us
  callback_budget: 1s
prediction:
  epsilon: {default: 0.02, vx: 0.5, fuel: 0}
  max_predicted_bodies: 5
  rebase: always
  proxies: extrapolated
  timestep: 17ms
  input_redundancy: 6
  input_margin: 0
  send_every: 2
  smoothing_half_life: 0s
  smoothing_snap_units: 9
  render_lag_ticks: 7
network: {rtt: 80ms, jitter: 10ms, loss: 0.7%, burst: 2.5, reorder: 3%}
behavior:
  steer: {choose: [-1, 0, 1], every: 400ms}
  aim: {between: [-3, 3]}
  home: {seek: {z: -2}}
  gear: 2
  boost: {press: 100ms, every: 1s}
cohorts:
  - {name: mobile, share: 30%, network: mobile, behavior: {gear: 1}, prediction: {epsilon: {vx: 1}}}
  - {name: watchers, count: 2, predict: false, network: {loss: 0}, behavior: ./idle.ts}
events:
  - {at: 10s, stall: 150ms}
  - {at: 20s, blackout: 500ms, cohort: mobile}
  - {at: 21s, wake: true}
  - {at: 22s, join: 3}
  - {at: 23s, leave: 4}
check: {allow: [hidden-state], hash: "00e1"}
diagnosis: {per_second: 20}
thresholds:
  - mispredictions.distance.p99 < 0.25
  - tick.overrun_rate < 0.1%
