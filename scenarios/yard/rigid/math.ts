// Only + - * / and sqrt are used here: they give the same bits in every
// JavaScript engine, which Math.sin and Math.pow do not.

export interface Vec3 {
  x: number;
  y: number;
  z: number;
}

export interface Quat extends Vec3 {
  w: number;
}

/** Position, rotation, and linear and angular velocity per second. */
export interface Pose extends Vec3 {
  qx: number;
  qy: number;
  qz: number;
  qw: number;
  vx: number;
  vy: number;
  vz: number;
  wx: number;
  wy: number;
  wz: number;
}

export const ZERO: Readonly<Vec3> = { x: 0, y: 0, z: 0 };
export const UPRIGHT: Readonly<Quat> = { x: 0, y: 0, z: 0, w: 1 };

export const vec = (x: number, y: number, z: number): Vec3 => ({ x, y, z });
export const add = (a: Vec3, b: Vec3): Vec3 => vec(a.x + b.x, a.y + b.y, a.z + b.z);
export const subtract = (a: Vec3, b: Vec3): Vec3 => vec(a.x - b.x, a.y - b.y, a.z - b.z);
export const scale = (a: Vec3, by: number): Vec3 => vec(a.x * by, a.y * by, a.z * by);
export const dot = (a: Vec3, b: Vec3): number => a.x * b.x + a.y * b.y + a.z * b.z;
export const length = (a: Vec3): number => Math.sqrt(dot(a, a));

export function cross(a: Vec3, b: Vec3): Vec3 {
  return vec(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

/** Shortens a vector that is longer than limit. */
export function bounded(a: Vec3, limit: number): Vec3 {
  const size = length(a);
  return size > limit ? scale(a, limit / size) : a;
}

export function rotate(q: Quat, point: Vec3): Vec3 {
  const twice = scale(cross(q, point), 2);
  return add(add(point, scale(twice, q.w)), cross(q, twice));
}

/** The shortest turn from one rotation to another: its axis, times 2 sin(angle / 2). */
export function turn(from: Quat, to: Quat): Vec3 {
  const axis = add(subtract(scale(to, from.w), scale(from, to.w)), cross(from, to));
  return scale(axis, dot(from, to) + from.w * to.w < 0 ? -2 : 2);
}

export function poseAtRest({ x, y, z }: Vec3, q: Quat = UPRIGHT): Pose {
  return { x, y, z, qx: q.x, qy: q.y, qz: q.z, qw: q.w, vx: 0, vy: 0, vz: 0, wx: 0, wy: 0, wz: 0 };
}

export function copyPose(from: Pose, into: Pose): void {
  into.x = from.x;
  into.y = from.y;
  into.z = from.z;
  into.qx = from.qx;
  into.qy = from.qy;
  into.qz = from.qz;
  into.qw = from.qw;
  into.vx = from.vx;
  into.vy = from.vy;
  into.vz = from.vz;
  into.wx = from.wx;
  into.wy = from.wy;
  into.wz = from.wz;
}

export function samePose(a: Pose, b: Pose): boolean {
  return (
    a.x === b.x && a.y === b.y && a.z === b.z &&
    a.qx === b.qx && a.qy === b.qy && a.qz === b.qz && a.qw === b.qw &&
    a.vx === b.vx && a.vy === b.vy && a.vz === b.vz &&
    a.wx === b.wx && a.wy === b.wy && a.wz === b.wz
  );
}
