# Fails on purpose. Everyone in the arena runs for the middle, where queries then
# match more bodies than the cap of 64 and drop the rest.
version: 1
world: arena
params: {size: 40, blasts: 1}
bots: 200
ramp: 2s
warmup: 1s
duration: 4s
# In this crush nearly every snapshot causes a replay. A narrow view keeps that
# cheap, so that the bots stay on schedule on a small machine.
server: {visible_bodies: 8}
network: {rtt: 40ms}
behavior:
  move_x: {seek: {x: 0}}
  move_z: {seek: {z: 0}}
  jump: 0
thresholds:
  - queries.truncated == 0
