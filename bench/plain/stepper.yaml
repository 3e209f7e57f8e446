# The row and the inputs that are inferred from game.ts.
world: ./stepper.ts
schema:
  players:
    owned: true
    fields: {onGround: bool, cooldown: f64, x: f64, y: f64, vx: f64, vy: f64, steer: i8, jump: bool}
    body: {x: x, y: y, vx: vx, vy: vy}
    state: [onGround, cooldown]
    intents: [steer, jump]
    spawn: {x: {between: [0, 200]}, onGround: 1}
behavior:
  steer: {choose: [-1, 0, 1]}
  jump: {choose: [0, 1]}
