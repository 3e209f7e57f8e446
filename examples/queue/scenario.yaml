# Bots for server.mjs, which the run starts and stops. See docs/guides/your-server.md.
version: 1
world: ./game.ts
adapter: ./adapter.ts
server:
  command: [node, server.mjs]
  url: ws://127.0.0.1:0 # a free port, which the server is given as PORT
  inputs: queue
  snapshot_every: 1

bots: 20
duration: 10s
network: mobile
thresholds: [mispredictions.count < 1]
