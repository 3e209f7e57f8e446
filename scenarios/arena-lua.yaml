# The arena, with its rules scripted in Lua. It plays as `arena` does, step for step.
version: 1
world: arena-floor
scripts: [arena]
params: {size: 100, npcs: 12, pickups: 24, blasts: 2}
bots: 200
duration: 15s
network: {rtt: 50ms, jitter: 4ms, loss: 0.2%}
cohorts:
  - {name: mobile, share: 15%, network: {rtt: 120ms, jitter: 15ms, loss: 1%}}
behavior:
  move_x: {between: [-1, 1], every: 900ms}
  move_z: {between: [-1, 1], every: 700ms}
  jump: {press: 100ms, every: 3s}
thresholds:
  - mispredictions.rate < 10%
  - mispredictions.distance.p99 < 1
  - queries.truncated == 0
  - tick.systems.collect-pickups.instructions.max < 5000
  # Loose, because the bots may share two cores with the server.
  - tick.overrun_rate < 5%
