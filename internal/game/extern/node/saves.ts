// A world's saves: what its stepper returned, and its slots as they were then.

import type { Stepper } from 'simulate';
import type { Slot } from './world.ts';

export class Save {
  readonly slots: readonly (Slot | undefined)[];
  readonly order: readonly Slot[];
  private readonly contents: (Slot | undefined)[];
  private readonly saved: unknown;

  constructor(
    private readonly stepper: Stepper,
    slots: readonly (Slot | undefined)[],
    order: readonly Slot[],
  ) {
    [this.slots, this.order, this.contents] = [[...slots], [...order], slots.map((slot) => slot && copyOf(slot))];
    this.saved = stepper.saveWorld!();
  }

  /** The size that the stepper gave, or 0. */
  get bytes(): number {
    const size = (this.saved as { byteLength?: unknown } | undefined)?.byteLength;
    return typeof size === 'number' && size > 0 && size < 2 ** 31 ? size : 0;
  }

  restore(): void {
    for (const [index, slot] of this.slots.entries()) if (slot) Object.assign(slot, copyOf(this.contents[index]!));
    this.stepper.restoreWorld!(this.saved);
  }

  discard(): void {
    this.stepper.discardSave?.(this.saved);
  }
}

const copyOf = (slot: Slot): Slot => ({ ...slot, record: { ...slot.record }, state: slot.state && { ...slot.state }, vector: [...slot.vector] });
