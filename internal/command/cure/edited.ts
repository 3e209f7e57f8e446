// Stands in for a world's module, and makes the edit that its programmer would: one more value of a body is sent.

import type { Context, Fields, Stepper } from 'simulate';
// @ts-expect-error: simulate puts the module's path here.
import * as original from 'original';
// @ts-expect-error: likewise.
export * from 'original';

/** `field` carries the path in a stepper's schema. A plain game has none, and may be given a wire `type`. */
declare const EDIT: { path: string; field: string; type: string };

const game: Record<string, any> = { ...original };
const parents = EDIT.path.split('.');
const key = parents.pop()!;
const holder = (body: any): any => parents.reduce((part, name) => part?.[name], body);

function syncedPaths(): Record<string, unknown> {
  const given = game.synced ?? game.default?.synced;
  return { ...(Array.isArray(given) ? Object.fromEntries(given.map((path) => [path, true])) : given), [EDIT.path]: EDIT.type || true };
}

/** A new row holds 0, which must not replace what the body was made with, so a value is sent as its distance from that. */
function syncingStepper(context: Context): Stepper {
  const stepper: Stepper = game.world(context);
  const { readState, writeState } = stepper;
  const firstValues = new WeakMap<object, number>();
  const first = (body: object): number => firstValues.get(body) ?? firstValues.set(body, Number(holder(body)[key])).get(body)!;
  stepper.readState = (body, into) => {
    readState?.call(stepper, body, into);
    if (EDIT.field in into) (into as Fields)[EDIT.field] = Number(holder(body)[key]) - first(body as object);
  };
  stepper.writeState = (body, state) => {
    writeState?.call(stepper, body, state);
    if (!(EDIT.field in state)) return;
    const value = first(body as object) + Number(state[EDIT.field]);
    holder(body)[key] = typeof holder(body)[key] === 'boolean' ? value !== 0 : value;
  };
  return stepper;
}

export const synced: unknown = EDIT.field ? game.synced : syncedPaths();
export const world: unknown = EDIT.field ? syncingStepper : game.world;
export default game.default;
