version: 1
world: skaters # the Name in world.go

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
