// A world's query cap and metrics, summed here and sent once a frame.

import type { Metrics, Queries, Vec3 } from 'simulate';
import { Kind, reply } from './pipe.ts';

interface Site {
  calls: number;
  truncated: number;
  dropped: number;
  most: number;
  center?: Vec3;
}

const unsent = new Set<Meter>();

export class Meter {
  private readonly sites = new Map<string, Site>();
  private readonly counters = new Map<string, number>();
  private readonly gauges = new Map<string, number>();

  constructor(
    private readonly world: number,
    private readonly cap: number,
    private readonly counted: boolean,
  ) {}

  readonly queries: Queries = {
    cap: (site, matches, center) => {
      const dropped = this.cap > 0 ? Math.max(0, matches.length - this.cap) : 0;
      if (this.counted) this.countQuery(String(site), matches.length, dropped, center);
      return dropped > 0 ? matches.slice(0, this.cap) : matches;
    },
  };

  readonly metrics: Metrics = {
    count: (name, amount = 1) => this.set(this.counters, name, (this.counters.get(name) ?? 0) + amount),
    gauge: (name, value) => this.set(this.gauges, name, value),
  };

  private countQuery(name: string, matched: number, dropped: number, center?: Vec3): void {
    let site = this.sites.get(name);
    if (!site) this.sites.set(name, (site = { calls: 0, truncated: 0, dropped: 0, most: 0, center: undefined }));
    site.calls++;
    site.most = Math.max(site.most, matched);
    if (dropped > 0) {
      site.truncated++;
      site.dropped += dropped;
      if (center) site.center = { x: center.x, y: center.y ?? 0, z: center.z ?? 0 };
    }
    unsent.add(this);
  }

  private set(metrics: Map<string, number>, name: string, value: number): void {
    if (!this.counted) return;
    if (!Number.isFinite(value)) throw new RangeError(`the metric "${name}" must be a finite number, not ${value}`);
    metrics.set(name, value);
    unsent.add(this);
  }

  send(): void {
    for (const [name, { calls, truncated, dropped, most, center }] of this.sites) {
      reply.begin(Kind.Queries).u32(this.world).text(name).u32(calls).u32(truncated).u32(dropped).u32(most);
      if (center) reply.f64(center.x).f64(center.y).f64(center.z);
    }
    for (const [name, amount] of this.counters) reply.begin(Kind.Count).u32(this.world).text(String(name)).f64(amount);
    for (const [name, value] of this.gauges) reply.begin(Kind.Gauge).u32(this.world).text(String(name)).f64(value);
    for (const sums of [this.sites, this.counters, this.gauges]) sums.clear();
  }
}

export function sendTallies(): void {
  if (unsent.size === 0) return;
  for (const meter of unsent) meter.send();
  unsent.clear();
}
