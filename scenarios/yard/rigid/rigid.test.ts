import assert from 'node:assert/strict';
import { test } from 'node:test';

import {
  box, capsule, character, ignoring, length, overlap, poseAtRest, pull, raycast, rotate, Scene, shapecast, sphere, subtract,
  TIMESTEP, UPRIGHT, vec, walk, ZERO,
  type Body, type BodySpec, type JointSpec, type SceneOptions, type Vec3,
} from './index.js';

const WEIGHTLESS = { gravity: ZERO };
const DOWN = vec(0, -1, 0);
const EAST = vec(1, 0, 0);
const QUARTER_TURN_Z = { x: 0, y: 0, z: Math.SQRT1_2, w: Math.SQRT1_2 };

/** A scene with a gravity of 10 that keeps what it publishes. Its cubes have side 1 and mass 1. */
function bench(options: SceneOptions = {}) {
  const figures: Record<string, number> = {};
  const warnings: string[] = [];
  const scene = new Scene({
    gravity: vec(0, -10, 0),
    metrics: { count: (name, n) => (figures[name] = (figures[name] ?? 0) + n), gauge: (name, n) => (figures[name] = n) },
    warn: (message) => warnings.push(message),
    ...options,
  });
  let made = 0;
  const cube = (position: Vec3, spec: Partial<BodySpec> = {}) =>
    scene.add({ name: `cube${made++}`, shapes: [box(0.5, 0.5, 0.5)], position, ...spec });
  const floor = (top: Vec3 = ZERO) => cube({ ...top, y: top.y - 0.5 }, { shapes: [box(50, 0.5, 50)], motion: 'anchored' });
  const run = (ticks: number, drive?: () => void) => {
    for (let i = 0; i < ticks; i++) {
      scene.tick();
      scene.step(TIMESTEP, drive);
    }
  };
  return { scene, figures, warnings, cube, floor, run };
}

function near(actual: number | Vec3 | undefined, expected: number | Vec3, within = 1e-4): void {
  assert.ok(actual !== undefined, 'there is no value');
  const gap = typeof actual === 'number' ? Math.abs(actual - (expected as number)) : length(subtract(actual, expected as Vec3));
  assert.ok(gap <= within, `got ${JSON.stringify(actual)}, want ${JSON.stringify(expected)} within ${within}`);
}

const names = (bodies: readonly Body[]) => bodies.map((body) => body.name);

test('a step is four solver iterations', () => {
  const { cube, run } = bench();
  const body = cube(ZERO);
  run(1);
  // Four quarter steps fall (1 + 2 + 3 + 4) / 16 of g dt². One whole step would fall all of it.
  near(body.pose.y, (-10 * TIMESTEP ** 2 * 10) / 16, 1e-8);
  near(body.pose.vy, -10 * TIMESTEP, 1e-7);
});

test('a transform reads back at once, and reaches the engine at the next step', () => {
  const { scene, cube, run } = bench(WEIGHTLESS);
  const body = cube(ZERO);
  const seenAt = (x: number) => raycast(scene, vec(x, 5, 0), DOWN, 10)?.body === body;
  body.setTransform(vec(7, 0, 0));
  assert.deepEqual([body.pose.x, seenAt(0), seenAt(7)], [7, true, false]);
  run(1, () => assert.deepEqual([seenAt(0), seenAt(7)], [false, true]));
  assert.deepEqual([body.pose.x, body.pose.vx], [7, 0]);
});

test('a body sleeps after half a second below 0.6 units a second', () => {
  const { cube, run, figures } = bench(WEIGHTLESS);
  const [slow, fast, spinning] = [cube(ZERO), cube(vec(0, 5, 0)), cube(vec(0, 10, 0))];
  slow.setVelocity(vec(0.59, 0, 0));
  fast.setVelocity(vec(0.61, 0, 0));
  spinning.setVelocity(ZERO, vec(0, 5, 0));
  run(29);
  assert.equal(figures.awake_bodies, 3);
  run(1);
  assert.deepEqual([slow.asleep, fast.asleep, spinning.asleep, figures.awake_bodies], [true, false, true, 1]);
  run(60);
  near(slow.pose.x, 0.295);
  assert.deepEqual([slow.pose.vx, fast.asleep, figures.awake_bodies], [0, false, 1]);
});

test('the sleep speed and gravity are settings of the scene', () => {
  const { scene, cube, run } = bench(WEIGHTLESS);
  const body = cube(ZERO);
  scene.configure({ sleepSpeed: 0 });
  run(60);
  assert.equal(body.asleep, false);
  scene.configure({ gravity: vec(1, 0, 0), sleepSpeed: 2 });
  run(29);
  near(body.pose.vx, 29 / 60);
  run(1);
  assert.equal(body.asleep, true);
});

test('a thrown body does not sleep at the top of its arc', () => {
  const { cube, run } = bench();
  const body = cube(ZERO);
  body.setVelocity(vec(0, 5, 0));
  run(60);
  near(body.pose.vy, -5);
});

for (const [way, write, wakes] of [
  ['an impulse', (body: Body) => body.applyImpulse(EAST), true],
  ['a velocity', (body: Body) => body.setVelocity(EAST), true],
  ['a transform', (body: Body) => body.setTransform(EAST), true],
  ['a force', (body: Body) => body.applyForce(vec(100, 0, 0)), false],
  ['restoring its own pose', (body: Body) => body.restore({ ...body.pose }), false],
] as const) {
  test(`${way} ${wakes ? 'wakes' : 'does not wake'} a body`, () => {
    const { cube, run } = bench(WEIGHTLESS);
    const body = cube(ZERO);
    run(30);
    assert.equal(body.asleep, true);
    write(body);
    run(1);
    assert.deepEqual([body.asleep, body.pose.x > 0], [!wakes, wakes]);
  });
}

test('a pile sleeps as one, wakes when hit, and falls when its base is removed', () => {
  const { scene, cube, floor, run, figures } = bench();
  floor();
  const pile = [0.5, 1.5, 2.5].map((y) => cube(vec(0, y, 0)));
  run(40);
  assert.equal(figures.awake_bodies, 0);
  cube(vec(0, 4, 0));
  run(25);
  assert.equal(figures.awake_bodies, 4);
  run(90);
  assert.equal(figures.awake_bodies, 0);
  scene.remove(pile[0]);
  run(90);
  near(pile[1].pose.y, 0.5, 0.02);
});

test('sleepers in a churned heap stay put, and none sinks', () => {
  const { cube, floor, run, figures } = bench();
  floor();
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647 - 0.5;
  const heap = Array.from({ length: 16 }, (_, i) => cube(vec(random() * 5, 0.5 + i * 0.3, random() * 5)));
  let sleepersSeen = 0;
  for (let step = 0; step < 900; step++) {
    if (step % 40 === 0 && step < 600) heap[(step / 40) % heap.length].applyImpulse(vec(random() * 12, 2, random() * 12));
    const sleepers = heap.filter((body) => body.asleep).map((body) => ({ body, at: body.position }));
    run(1);
    for (const { body, at } of sleepers.filter(({ body }) => body.asleep)) {
      assert.deepEqual({ ...body.engine.translation() }, at, `${body.name} moved in its sleep at step ${step}`);
      assert.ok(at.y > 0.48, `${body.name} sleeps inside the floor at step ${step}`);
      sleepersSeen++;
    }
  }
  assert.ok(sleepersSeen > 1000);
  assert.equal(figures.awake_bodies, 0);
});

for (const [story, writes, promotions, rebuilds] of [
  ['never', [], 0, 0],
  ['once', [0], 1, 2],
  ['in three bursts', [0, 1, 2, 20, 21, 22, 40, 41, 42], 3, 6],
  ['every 8 ticks', [0, 8, 16, 24, 32], 1, 2],
  ['every 9 ticks', [0, 9, 18, 27, 36], 5, 10],
] as [string, number[], number, number][]) {
  test(`an anchored part written ${story} costs ${rebuilds} rebuilds`, () => {
    const { scene, cube, figures } = bench();
    const part = cube(ZERO, { motion: 'anchored' });
    for (let tick = 0; tick < 60; tick++) {
      scene.tick();
      if (writes.includes(tick)) part.setTransform(vec(tick + 1, 0, 0));
      scene.step();
    }
    assert.deepEqual([figures.promotions, figures.rebuilds, part.promoted], [promotions, rebuilds, false]);
    assert.deepEqual(part.pose, poseAtRest(vec((writes.at(-1) ?? -1) + 1, 0, 0)));
  });
}

test('demotion counts ticks and not steps', () => {
  const { scene, cube } = bench();
  const part = cube(ZERO, { motion: 'anchored' });
  part.setTransform(EAST);
  for (let step = 0; step < 20; step++) scene.step();
  for (let tick = 0; tick < 8; tick++) scene.tick();
  assert.equal(part.promoted, true);
  scene.tick();
  assert.equal(part.promoted, false);
});

test('a promoted part lifts the sleeper that rests on it', () => {
  const { cube, run } = bench();
  const part = cube(ZERO, { motion: 'anchored' });
  const rider = cube(vec(0, 1, 0));
  run(40);
  assert.equal(rider.asleep, true);
  for (let tick = 1; tick <= 60; tick++) {
    part.setTransform(vec(0, tick / 120, 0));
    run(1);
  }
  run(60);
  near(rider.pose.y, 1.5, 0.02);
  assert.equal(rider.asleep, true);
});

test('a kinematic body stops, follows its writes, and is never promoted', () => {
  const { cube, run, figures } = bench();
  const body = cube(ZERO);
  body.setVelocity(EAST, EAST);
  body.setMotion('kinematic');
  run(20);
  assert.deepEqual(body.pose, poseAtRest(ZERO));
  body.setTransform(vec(0.1, 0, 0));
  run(1);
  near(body.pose.vx, 6);
  run(20);
  near(body.position, vec(0.1, 0, 0));
  assert.deepEqual([figures.promotions, figures.rebuilds], [0, 0]);
});

test('a restored kinematic body is driven from where it was restored', () => {
  const { cube, run } = bench();
  const body = cube(ZERO, { motion: 'kinematic' });
  run(1);
  body.restore(poseAtRest(vec(5, 0, 0)));
  body.setTransform(vec(5.1, 0, 0));
  run(1);
  near(body.pose.vx, 6, 1e-3);
});

test('a force lasts one step, and an impulse changes momentum at once', () => {
  const { cube, run } = bench(WEIGHTLESS);
  const body = cube(ZERO, { density: 2 });
  body.applyImpulse(vec(4, 0, 0));
  near(body.pose.vx, 2);
  body.applyForce(vec(120, 0, 0));
  run(5);
  near(body.pose.vx, 3);
});

for (const motion of ['anchored', 'kinematic'] as const) {
  test(`pushes on a body that is ${motion} are ignored, with one warning`, () => {
    const { cube, run, figures, warnings } = bench();
    const body = cube(ZERO, { name: 'post', motion });
    body.applyForce(EAST);
    body.applyImpulse(EAST);
    body.setVelocity(EAST);
    run(5);
    assert.deepEqual(body.pose, poseAtRest(ZERO));
    assert.deepEqual(warnings, [`a force on post was ignored: it is ${motion}, not dynamic`]);
    assert.equal(figures.ignored_forces, 3);
  });
}

test('groups that ignore each other pass through, also when the rule comes later', () => {
  const { scene, cube, floor, run } = bench({ ignores: ignoring([0, 15]) });
  floor();
  const [ghost, later, solid] = [15, 2, 3].map((group, i) => cube(vec(2 * i, 0.5, 0), { group }));
  run(10);
  scene.configure({ ignores: ignoring([0, 15], [2, 0]) });
  run(60);
  assert.deepEqual([ghost, later, solid].map((body) => body.pose.y < -1), [true, true, false]);
  assert.throws(() => cube(ZERO, { group: 16 }), /group 16 does not exist; use 0 to 15/);
});

test('a ray gives the closest hit, and can ignore a body with its shapes and welds', () => {
  const { scene, cube } = bench();
  const holder = cube(vec(2, 0, 0), { shapes: [box(0.5, 0.5, 0.5), { ...sphere(0.5), offset: EAST }] });
  cube(vec(5, 0, 0), { name: 'tip', joints: [{ kind: 'weld', to: 'tool' }] });
  cube(vec(4, 0, 0), { name: 'tool', joints: [{ kind: 'weld', to: holder.name }] });
  cube(vec(7, 0, 0), { name: 'hinged', joints: [{ kind: 'ball', to: holder.name }] });
  const hit = raycast(scene, ZERO, vec(3, 0, 0), 10);
  assert.equal(hit?.body, holder);
  near(hit.distance, 1.5);
  near(hit.point, vec(1.5, 0, 0));
  near(hit.normal, vec(-1, 0, 0));
  assert.equal(raycast(scene, ZERO, EAST, 10, { ignore: holder })?.body.name, 'hinged');
  assert.equal(raycast(scene, ZERO, EAST, 1.4), undefined);
});

test('a ray finds a long body after it has turned', () => {
  const { scene, cube, run } = bench(WEIGHTLESS);
  const [restored, spun] = [0, 5].map((z) => cube(vec(0, 0, z), { shapes: [box(3, 0.2, 0.2)] }));
  restored.restore(poseAtRest(ZERO, QUARTER_TURN_Z));
  assert.equal(raycast(scene, vec(-2, 2.5, 0), EAST, 4)?.body, restored);
  spun.setVelocity(ZERO, vec(0, 0, 2 * Math.PI));
  run(15);
  assert.equal(raycast(scene, vec(-2, 2.5, 5), EAST, Infinity)?.body, spun);
});

for (const [count, kept] of [[63, 63], [64, 64], [65, 64], [100, 64]]) {
  test(`queries that match ${count} compound bodies keep ${kept}`, () => {
    const { scene, cube } = bench();
    // Made from far to near, so that creation order is not the answer.
    const row = Array.from({ length: count }, (_, i) => cube(vec(2 * (count - i), 0, 0), { shapes: [sphere(0.5), box(0.2, 0.2, 0.2)] }));
    assert.deepEqual(names(overlap(scene, 'box', box(300, 1, 1), ZERO)), names(row.slice(0, kept)));
    assert.equal(overlap(scene, 'sphere', sphere(300), ZERO).length, kept);
    const hits = shapecast(scene, 'sweep', sphere(0.5), ZERO, vec(300, 0, 0));
    assert.deepEqual(names(hits.map((hit) => hit.body)), names(row.reverse().slice(0, kept)));
  });
}

test('the cap is told every match that passed the filter, by site', () => {
  const told: [string, number][] = [];
  const { scene, cube } = bench({ queries: { cap: (site, matches) => (told.push([site, matches.length]), matches.slice(0, 10)) } });
  for (let i = 0; i < 100; i++) cube(vec(2 * i, 0, 0));
  // Near enough to be tested, and outside the probe.
  cube(vec(0, 3, 0));
  assert.equal(overlap(scene, 'blast', box(300, 1, 1), ZERO, { accept: (body) => body.pose.x < 140 }).length, 10);
  assert.deepEqual(told, [['blast', 70]]);
});

for (const shape of [sphere(0.5), box(0.5, 0.5, 0.5), capsule(0.1, 0.5)]) {
  test(`a swept ${shape.kind} gives the point, normal and fraction of its hit`, () => {
    const { scene, cube } = bench();
    cube(vec(6, 0, 0), { shapes: [box(0.2, 1.5, 0.2)], rotation: QUARTER_TURN_Z });
    const [hit, ...others] = shapecast(scene, 'sweep', shape, ZERO, vec(10, 0, 0));
    near(hit.fraction, 0.4, 1e-3);
    near(hit.point.x, 4.5, 1e-2);
    near(hit.normal, vec(-1, 0, 0), 1e-2);
    assert.deepEqual([others, shapecast(scene, 'sweep', shape, ZERO, vec(3.9, 0, 0))], [[], []]);
  });
}

test('a scene a billion units away behaves as one at the centre', () => {
  const slide = (origin: Vec3) => {
    const { scene, cube, floor, run } = bench({ origin });
    floor(origin);
    const body = cube({ ...origin, y: 0.5 }, { friction: 0.3 });
    body.setVelocity(vec(3, 0, 0));
    run(60);
    near(raycast(scene, { ...body.position, y: 5 }, DOWN, 10)?.point, { ...body.position, y: 1 }, 0.01);
    return subtract(body.position, origin);
  };
  assert.ok(slide(ZERO).x > 1);
  near(slide(vec(1e9, 0, -1e9)), slide(ZERO), 1e-6);
});

test('moving the origin moves and pushes nothing', () => {
  const { scene, cube, floor, run } = bench();
  floor();
  const [resting, platform, flying] = [cube(vec(0, 0.5, 0), { restless: true }), cube(vec(5, 3, 0), { motion: 'kinematic' }), cube(vec(9, 50, 0))];
  run(30);
  const before = resting.position;
  scene.moveOrigin(vec(64, 16, 0));
  run(30);
  near(resting.position, before, 1e-3);
  assert.deepEqual(platform.pose, poseAtRest(vec(5, 3, 0)));
  near(flying.pose.y, 45, 0.03);
});

/** Hangs a cube two units east of a post, kicks it, and shows it to look at every step. */
function swing(joint: JointSpec, look: (body: Body) => void): Body {
  const { cube, run } = bench();
  cube(ZERO, { name: 'post', motion: 'anchored' });
  const body = cube(vec(2, 0, 0), { joints: [joint] });
  body.applyImpulse(vec(-1, 0, 2));
  for (let step = 0; step < 40; step++) {
    run(1);
    look(body);
  }
  return body;
}

const ARM = { to: 'post', anchor: vec(-2, 0, 0) };

test('a ball joint keeps its anchor and turns every way', () => {
  const body = swing({ kind: 'ball', ...ARM }, (b) => near(rotate(b.rotation, vec(2, 0, 0)), b.position, 0.02));
  assert.ok(body.pose.y < -1 && body.pose.z > 0.5);
});

test('a cone stops the swing and the twist of a ball joint, each at its own limit', () => {
  const turned = (torque: Vec3, cone?: { axis: Vec3; swing: number; twist: [number, number] }) => {
    const { cube, run } = bench(WEIGHTLESS);
    cube(ZERO, { name: 'post', motion: 'anchored' });
    const body = cube(ZERO, { joints: [{ kind: 'ball', to: 'post', cone }], restless: true });
    run(60, () => body.applyForce(ZERO, torque));
    return 2 * Math.acos(body.pose.qw);
  };
  const cone = { axis: DOWN, swing: 0.5, twist: [-0.1, 0.3] as [number, number] };
  near(turned(vec(0.5, 0, 0), cone), 0.5, 0.01);
  near(turned(vec(0, 0, -0.5), cone), 0.5, 0.01);
  near(turned(vec(0, -0.5, 0), cone), 0.3, 0.01);
  near(turned(vec(0, 0.5, 0), cone), 0.1, 0.01);
  near(turned(vec(0.5, 0, 0)), 1.5, 0.05);
});

test('a drag pulls with bounded force, gives way to a wall, and there is only one', () => {
  const { scene, cube, run } = bench(WEIGHTLESS);
  const grip = { anchor: ZERO, frequency: 20, maxForce: 6 };
  const [first, second] = [cube(ZERO), cube(vec(0, 5, 0))];
  scene.drag(first, grip, vec(100, 0, 0));
  run(30);
  near(first.velocity, vec(3, 0, 0), 0.01);

  cube(vec(3, 5, 0), { motion: 'anchored' });
  scene.drag(second, { ...grip, maxForce: 100 }, vec(1, 5, 0));
  run(90);
  near(first.velocity, vec(3, 0, 0), 0.01);
  near(second.position, vec(1, 5, 0), 0.01);
  scene.drag(second, grip, vec(4, 5, 0));
  run(120);
  near(second.position, vec(2, 5, 0), 0.02);

  scene.remove(second);
  assert.deepEqual([scene.dragged, scene.engine.impulseJoints.len(), scene.engine.bodies.len()], [undefined, 0, 2]);
});

test('a restored scene goes on bit for bit, whatever came and went since the save', () => {
  const { scene, cube, floor, run } = bench();
  floor();
  const pile = [0, 1, 2, 3].map((up) => cube(vec(0.3 * up, 0.5 + 1.1 * up, 0.1 * up)));
  cube(vec(3, 3, 0), { joints: [{ kind: 'distance', to: pile[3].name, length: 2 }] });
  scene.drag(pile[1], { anchor: ZERO, frequency: 5, maxForce: 5 }, vec(0, 1, 4));
  run(20);
  const saved = scene.save();
  const outcome = () => {
    run(60);
    return scene.bodies.map((body) => ({ name: body.name, ...body.pose }));
  };
  const first = outcome();
  scene.remove(pile[1]);
  scene.remove(pile[3]);
  cube(vec(0, 6, 0));
  pile[0].setMotion('proxy');
  assert.notDeepEqual(outcome(), first);
  for (let again = 0; again < 2; again++) {
    saved.restore();
    assert.deepEqual(outcome(), first);
  }
});

test('a weld holds', () => {
  swing({ kind: 'weld', ...ARM }, (b) => near(b.position, vec(2, 0, 0), 0.02));
});

test('a distance joint neither stretches nor shrinks, and does not turn the body', () => {
  const body = swing({ kind: 'distance', to: 'post', length: 2 }, (b) => near(length(b.position), 2, 0.01));
  assert.ok(body.pose.y < -1);
  near(body.pose.qw, 1);
});

test('a revolute joint turns about its axis, up to its limit', () => {
  const body = swing({ kind: 'revolute', axis: vec(0, 0, 1), limits: [-Math.PI / 6, 0], ...ARM }, (b) => near(b.pose.z, 0, 0.02));
  near(body.position, vec(Math.sqrt(3), -1, 0), 0.03);
});

test('a prismatic joint slides along its axis, up to its limit', () => {
  const body = swing({ kind: 'prismatic', axis: vec(0, 1, 0), limits: [-1, 0], ...ARM }, (b) => near(b.pose.x, 2, 0.02));
  near(body.position, vec(2, -1, 0), 0.02);
});

test('a joint holds exactly while both bodies exist, in any order and as proxies', () => {
  const { scene, cube, run } = bench();
  const addLoad = () => cube(vec(2, 0, 0), { name: 'load', joints: [{ kind: 'weld', ...ARM }] });
  const held = (body: Body) => {
    body.restore(poseAtRest(vec(2, 0, 0)));
    run(40);
    return body.pose.y > -0.05;
  };
  let load = addLoad();
  assert.equal(held(load), false);
  for (const motion of ['anchored', 'proxy'] as const) {
    const post = cube(ZERO, { name: 'post', motion });
    assert.equal(held(load), true);
    scene.remove(load);
    load = addLoad();
    assert.deepEqual([held(load), scene.engine.impulseJoints.len()], [true, 1]);
    scene.remove(post);
    assert.deepEqual([held(load), scene.engine.impulseJoints.len()], [false, 0]);
  }
});

const GAIT = { speed: 6, acceleration: 60, airAcceleration: 6, jumpSpeed: 5 };

test('a character walks at its speed from its first step, and jumps only off a floor', () => {
  const { scene, floor, run } = bench();
  floor();
  const body = scene.add({ ...character('walker', 2, 0.5), position: vec(0, 1, 0) });
  run(1, () => walk(scene, body, GAIT, { x: 3, z: 4, jump: false }, TIMESTEP));
  near(body.velocity, vec(0.6, 0, 0.8), 0.01);
  run(20, () => walk(scene, body, GAIT, { x: 3, z: 4, jump: false }, TIMESTEP));
  near(body.velocity, vec(3.6, 0, 4.8), 0.01);
  run(30, () => walk(scene, body, GAIT, { x: 0, z: 0, jump: true }, TIMESTEP));
  near(body.pose.y, 1 + 5 ** 2 / 20, 0.1);
});

for (const motion of ['kinematic', 'proxy'] as const) {
  test(`a character rides a ${motion} platform`, () => {
    const { scene, cube, run } = bench();
    const platform = cube(vec(0, -0.5, 0), { motion });
    const body = scene.add({ ...character('rider', 2, 0.5), position: vec(0, 1, 0) });
    for (let step = 0; step < 120; step++) {
      if (motion === 'proxy') platform.restore({ ...poseAtRest(vec(step / 30, -0.5, 0)), vx: 2 });
      else platform.setTransform(vec((step + 1) / 30, -0.5, 0));
      run(1, () => walk(scene, body, GAIT, { x: 0, z: 0, jump: false }, TIMESTEP));
    }
    near(body.position, vec(4, 1, 0), 0.1);
  });
}

test('a spring is bounded, reaches its target, and yields to a wall', () => {
  const { cube, run } = bench(WEIGHTLESS);
  const spring = { frequency: 10, maxAcceleration: 30, maxAngularAcceleration: 60 };
  const [free, blocked] = [cube(ZERO, { restless: true }), cube(vec(0, 5, 0), { restless: true })];
  cube(vec(2, 5, 0), { motion: 'anchored' });
  const drive = () => {
    pull(free, spring, vec(3, 0, 0), QUARTER_TURN_Z);
    pull(blocked, spring, vec(3, 5, 0), UPRIGHT);
  };
  run(1, drive);
  near(free.velocity, vec(0.5, 0, 0));
  near(free.spin, vec(0, 0, 1));
  run(180, drive);
  near(free.position, vec(3, 0, 0), 1e-3);
  near(rotate(free.rotation, EAST), vec(0, 1, 0), 1e-3);
  near(blocked.pose.x, 1, 0.02);
});

test('a body that Rapier disables ends the step with its name', () => {
  const mistakes: ((body: Body) => void)[] = [
    (body) => body.applyForce(vec(NaN, 0, 0)),
    (body) => body.applyForce(ZERO, vec(0, Infinity, 0)),
    (body) => body.applyForce(vec(1e39, 0, 0)),
    (body) => body.applyImpulse(vec(NaN, 0, 0)),
    (body) => body.setVelocity(vec(0, NaN, 0)),
    (body) => body.setTransform(vec(0, 0, NaN)),
    (body) => (body.setMotion('kinematic'), body.setTransform(vec(NaN, 0, 0))),
  ];
  for (const mistake of mistakes) {
    const { cube, run } = bench();
    cube(vec(5, 0, 0));
    const body = cube(ZERO);
    run(1);
    mistake(body);
    assert.throws(() => run(1), { name: 'NonFiniteError', message: /^Rapier disabled cube1, because/ }, String(mistake));
  }
  assert.throws(() => bench().cube(ZERO, { shapes: [sphere(NaN)] }), { name: 'NonFiniteError' });
});

test('the speed limit is 400 length units a second, and is counted', () => {
  for (const [lengthUnit, speed, kept, clamps] of [[1, 399, 399, 0], [1, 500, 400, 2], [100, 500, 500, 0]]) {
    const { cube, run, figures, warnings } = bench({ ...WEIGHTLESS, lengthUnit });
    const body = cube(ZERO, { bullet: true });
    body.setVelocity(vec(speed, 0, 0));
    run(2);
    near(body.pose.vx, kept, 1e-3);
    assert.deepEqual([figures.speed_clamps, warnings.length], [clamps, Math.min(clamps, 1)]);
  }
  assert.throws(() => bench({ lengthUnit: 0 }), /lengthUnit is 0/);
  assert.throws(() => bench({ ccdSubsteps: 0.5 }), /ccdSubsteps is 0.5/);
});

test('the spin limit is 45 degrees a step, and is counted', () => {
  for (const [spin, kept, clamps] of [[47, 47, 0], [60, 15 * Math.PI, 1]]) {
    const { cube, run, figures } = bench(WEIGHTLESS);
    const body = cube(ZERO);
    body.setVelocity(ZERO, vec(0, spin, 0));
    run(1);
    near(body.pose.wy, kept, 1e-3);
    assert.equal(figures.spin_clamps, clamps);
  }
});

test('a fast body passes through what it is not swept against, and is counted', () => {
  const shoot = (motion: BodySpec['motion'], bullet: boolean, ccdSubsteps: number) => {
    const { cube, run, figures } = bench({ ...WEIGHTLESS, ccdSubsteps });
    cube(vec(7.5, 0, 0), { shapes: [box(0.05, 5, 5)], motion });
    const shot = cube(ZERO, { shapes: [sphere(0.1)], bullet });
    shot.setVelocity(vec(300, 0, 0));
    run(3);
    return { through: shot.pose.x > 7.5, counted: figures.unswept_moves > 0 };
  };
  assert.equal(shoot('anchored', false, 1).through, false);
  assert.deepEqual(shoot('kinematic', false, 1), { through: true, counted: true });
  assert.deepEqual(shoot('kinematic', true, 1), { through: false, counted: false });
  assert.deepEqual(shoot('anchored', true, 0), { through: true, counted: true });
});

test('a proxy that has stood still moves again when it is restored to a velocity', () => {
  const { cube, run } = bench();
  const body = cube(ZERO, { motion: 'proxy' });
  run(3);
  body.restore({ ...poseAtRest(ZERO), vx: 60 });
  run(1);
  near(body.position, EAST);
});
