# A platformer with a planted fault: its coyote timer is hidden state. A rebase
# does not restore it, so jumps just past a ledge are mispredicted. cured.yaml mends it.
version: 1
world: ./world.ts
schema:
  jumpers:
    owned: true
    fields: {x: f32, y: f32, vy: f32, move: i8, jump: u8, coyote: u8}
    body: {x: x, y: y, vy: vy}
    intents: [move, jump]
    state: []
    spawn: {x: {between: [-30, 30]}, y: 2}

bots: 30
duration: 10s
network: {rtt: 120ms}
prediction: {rebase: always} # as many engines do: replay from every snapshot
behavior:
  move: {choose: [-1, 1], every: 2s}
  jump: {press: 50ms, every: 700ms}
