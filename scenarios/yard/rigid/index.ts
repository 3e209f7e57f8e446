// A rigid-body layer on Rapier, with the rules of a game engine: deferred
// transforms, a sleep threshold, anchored parts and capped queries.
// It knows nothing of any one game, and imports nothing from simulate.

export type { Body, BodySpec, Motion } from './body.js';
export { character, walk, type Gait, type Move } from './character.js';
export type { Grip } from './drag.js';
export type { Cone, JointSpec } from './joints.js';
export type { Tolerances } from './limits.js';
export * from './math.js';
export { overlap, raycast, shapecast, type Filter, type RayHit, type SweepHit } from './queries.js';
export { Scene, TIMESTEP, type SavedScene, type SceneOptions } from './scene.js';
export { ignoring, type Settings } from './settings.js';
export { box, capsule, sphere, type ChildShape, type Shape } from './shapes.js';
export { pull, type Spring } from './spring.js';
