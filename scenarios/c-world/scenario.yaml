# The runner game in C. Run `make` first.
version: 1
world: ./world.wasm # or {exec: [./world]}
schema:
  runners:
    owned: true
    fields: {x: f32, y: f32, vx: f32, vy: f32, move: i8, jump: u8}
    body: {x: x, y: y, vx: vx, vy: vy}
    intents: [move, jump]
    spawn: {x: {between: [-50, 50]}}
bots: 200
duration: 10s
network: {rtt: 80ms}
behavior:
  move: {choose: [-1, 0, 1], every: 500ms}
  jump: {press: 100ms, every: 1300ms}
