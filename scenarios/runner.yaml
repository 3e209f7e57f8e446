# The control: characters that run and jump and never touch, on a steady link.
# Only an input that arrives late can be mispredicted here.
version: 1
world: runner
bots: 200
duration: 10s
network: {rtt: 80ms}
behavior:
  move: {choose: [-1, 0, 1], every: 500ms}
  jump: {press: 100ms, every: 1300ms}
thresholds:
  - mispredictions.rate < 0.5%
  - tick.overrun_rate < 5%
