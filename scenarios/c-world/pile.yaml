# Players shove a pile of boxes, on a solver that keeps its contacts between steps. Run `make` first.
# Plant a fault with --set params.wind=3 or --set params.unsynced_timer=1.
version: 1
world: ./pile.wasm # or {exec: [./pile]}
schema:
  players:
    owned: true
    fields: {x: f32, y: f32, z: f32, vx: f32, vy: f32, vz: f32, cooldown: u8, right: i8, forward: i8, dash: bool}
    body: {x: x, y: y, z: z, vx: vx, vy: vy, vz: vz}
    state: [cooldown]
    intents: [right, forward, dash]
    spawn: {x: {between: [-3, 3]}, y: 0.5, z: {between: [-3, 3]}}
  boxes:
    count: 24
    predicted: true
    fields: {x: f32, y: f32, z: f32, vx: f32, vy: f32, vz: f32}
    body: {x: x, y: y, z: z, vx: vx, vy: vy, vz: vz}
    spawn: {x: {between: [-1.5, 1.5]}, y: {between: [0.5, 6]}, z: {between: [-1.5, 1.5]}}
bots: 4
duration: 20s
server: {room_size: 1}
network: {rtt: 80ms}
prediction: {max_predicted_bodies: 40}
behavior:
  dash: {press: 300ms, every: 1s}
check:
  allow: [order-sensitive, "hidden-state:solver"]
