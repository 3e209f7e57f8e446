version: 1
world: ./world.js
schema:
  sliders:
    owned: true
    fields: {x: f32, push: i8}
    body: {x: x}
    intents: [push]
behavior: {push: 1}
