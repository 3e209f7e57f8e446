// A world whose variables simulate lists and sets.

import { Kind, reply, request } from './pipe.ts';
import { playerOf } from './plain.ts';
import { manifest } from './program.ts';
import { type Scope, holderOf, opening } from './scopes.ts';
import { type Holder, NO_BODY, type Variable, Walk } from './variables.ts';
import { World } from './world.ts';

export class InspectedWorld extends World {
  /** The scopes that opened as the modules loaded and the stepper was built. */
  private readonly scopes: Scope[] = opening.kept ?? [];
  /** Those that opened as each body was made. */
  private readonly bodyScopes = new WeakMap<object, Scope[]>();

  override create(): void {
    const kept = (opening.kept = []);
    super.create();
    opening.kept = undefined;
    for (const slot of this.slots) if (slot && !this.bodyScopes.has(slot)) this.bodyScopes.set(slot, kept);
  }

  listVariables(): void {
    const { listed } = this.walk(request.u32());
    reply.begin(Kind.Description);
    for (const { slot, path, value } of listed) reply.u32(slot >>> 0).text(path).text(value);
  }

  setVariables(): void {
    this.walk(request.u32(), JSON.parse(request.text()));
  }

  /** What two roots lead to is named by the first, so the whole world's come before any body's. */
  private walk(limit: number, wanted?: Variable[]): Walk {
    const roots: Holder[] = [{ slot: NO_BODY, path: '', object: manifest.plain ? undefined : this.stepper }, ...holders(NO_BODY, this.scopes)];
    const owners = this.slots.map((slot) => (slot?.body === undefined ? undefined : { slot, id: slot.id, body: playerOf(slot.body) }));
    for (const [slot, owner] of owners.entries()) {
      if (owner) roots.push({ slot, path: '', object: owner.body }, ...holders(slot, this.bodyScopes.get(owner.slot) ?? []));
    }
    return new Walk(owners, roots, limit, wanted);
  }
}

function holders(slot: number, scopes: Scope[]): Holder[] {
  const calls = new Map<number, number>();
  return scopes.map((scope) => {
    const nth = calls.get(scope.site) ?? 0;
    calls.set(scope.site, nth + 1);
    return { slot, path: `{${scope.site}-${nth}}`, object: holderOf(scope), scope: true };
  });
}
