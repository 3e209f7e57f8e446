# Bots for the room in server.js, which the run starts and stops. See docs/guides/your-server.md.
version: 1
world: ./game.ts
adapter: {colyseus: {room: arena}}
server:
  command: [node, server.js]
  url: ws://127.0.0.1:0 # a free port, which the server is given as PORT

bots: 20
duration: 10s
network: mobile
thresholds: [mispredictions.count < 1]
