// Every hook changes the motion, so a host that calls them otherwise no longer replays.
export function world({ side, params }) {
  const bodies = new Set();
  let gravity = 0;
  let wind = 0;
  let gust = 0;
  return {
    createBody(collection) {
      const body = { skates: collection === 'skaters', x: 0, z: 0, vx: 0, steer: 0, stride: 0, heat: 0 };
      bodies.add(body);
      return body;
    },
    removeBody(body) { bodies.delete(body); },
    readPose({ x, z, vx }, into) { Object.assign(into, { x, y: 0, z, qx: 0, qy: 0, qz: 0, qw: 1, vx, vy: 0, vz: 0, wx: 0, wy: 0, wz: 0 }); },
    writePose(body, { x, z, vx }) { Object.assign(body, { x, z, vx }); },
    readState({ stride, heat }, into) { Object.assign(into, { stride, heat }); },
    writeState(body, { stride, heat }) { Object.assign(body, { stride, heat }); },
    setKinematic(body) { body.skates = false; },
    applyIntent(_, body, record) { body.steer = record.steer ?? 0; },
    configure(settings) { gravity = settings.gravity.y; },
    update(dt) { wind += dt / 1e4; },
    physicsUpdate(dt) { gust = (wind + gravity / 1e4) * dt; },
    step(dt) {
      for (const body of bodies) {
        if (!body.skates) continue;
        body.vx = body.vx * params.grip + body.steer;
        body.x += body.vx * dt + gust;
        body.stride = (body.stride + 1) % 5;
        body.heat = body.steer * 25;
        if (side === 'server' && body.stride === 0) body.z += 0.02;
        if (body.z > params.edge) throw new Error('off the rink');
      }
    },
  };
}
