# `simulate world.wasm` needs no scenario. This one adds a network, and says what counts as a pass.
version: 1
world: ./world.wasm # or, after `make world`: {exec: [./world]}

bots: 20
ramp: 500ms
warmup: 1s
duration: 5s
network: {rtt: 80ms, jitter: 10ms, loss: 1%}
behavior:
  boost: {press: 600ms, every: 2s}

thresholds:
  - mispredictions.rate < 5%
