import { svg } from "./dom.ts";

export type Point = [across: number, up: number];
export type Place = [x: number, y: number, z: number];

export interface Frame {
  /** The plane shows all of these. */
  around: Point[];
  names: [across: string, up: string];
  /** Both axes get one scale, unless the points are over so many times as long one way as the other. */
  evenUpTo?: number;
  /** The least that an axis spans. */
  least?: number;
  /** Keeps the ticks across on whole numbers. */
  whole?: boolean;
}

const margin = { top: 20, right: 12, bottom: 36 };
const digitWidth = 7.5;

/** The value of an axes menu, such as "02", as a way to flatten places. */
export function axesOf(menu: string): { names: [string, string]; flatten(place: Place): Point } {
  const [across, up] = [...menu].map(Number);
  return { names: ["xyz"[across], "xyz"[up]], flatten: (place) => [place[across], place[up]] };
}

class Scale {
  middle: number;
  span: number;

  constructor(values: number[], least: number) {
    const [low, high] = values.length > 0 ? [Math.min(...values), Math.max(...values)] : [0, 0];
    this.middle = (low + high) / 2;
    this.span = 1.16 * (Math.max(high - low, least, 1e-6 * Math.abs(this.middle)) || 1);
  }

  share(value: number): number {
    return 0.5 + (value - this.middle) / this.span;
  }

  /** Round values, about so many, each with its label. */
  ticks(count: number, leastStep = 0): [number, string][] {
    const rough = this.span / Math.max(count, 2);
    const unit = 10 ** Math.floor(Math.log10(rough));
    const step = Math.max(unit * ([1, 2, 5].find((factor) => unit * factor >= rough) ?? 10), leastStep);
    const ticks: [number, string][] = [];
    for (let n = Math.ceil((this.middle - this.span / 2) / step); this.share(n * step) <= 1 && ticks.length < 20; n++) {
      ticks.push([n * step, String(Number((n * step).toPrecision(10)))]);
    }
    return ticks;
  }
}

/** A pair of axes that fills an element, and replaces the last that did. */
export class Plane {
  #across: Scale;
  #up: Scale;
  #left: number;
  #width: number;
  #height: number;
  #marks: SVGElement;

  constructor(host: HTMLElement, { around, names, evenUpTo = 0, least = 0, whole = false }: Frame) {
    const [across, up] = [0, 1].map(
      (axis) =>
        new Scale(
          around.map((point) => point[axis]),
          least,
        ),
    );
    [this.#across, this.#up] = [across, up];
    this.#height = host.clientHeight - margin.top - margin.bottom;
    const even = Math.max(across.span / up.span, up.span / across.span) <= evenUpTo;
    // The labels up the side take room from the width, so they are settled first.
    if (even) up.span = Math.max(up.span, (across.span * this.#height) / Math.max(host.clientWidth - 80, 1));
    const upTicks = up.ticks(this.#height / 45);
    this.#left = 10 + digitWidth * Math.max(...upTicks.map(([, label]) => label.length), 2);
    this.#width = Math.max(host.clientWidth - this.#left - margin.right, 1);
    if (even) across.span = (up.span * this.#width) / this.#height;

    const [right, bottom] = [this.#left + this.#width, margin.top + this.#height];
    const root = svg("svg", { "aria-hidden": "true" });
    for (const [value, label] of upTicks) {
      const y = this.at([0, value])[1];
      root.append(svg("line", { x1: this.#left, x2: right, y1: y, y2: y }), svg("text", { class: "y", x: this.#left - 6, y }, label));
    }
    for (const [value, label] of across.ticks(this.#width / 65, whole ? 1 : 0)) {
      const x = this.at([value, 0])[0];
      root.append(svg("line", { x1: x, x2: x, y1: margin.top, y2: bottom }), svg("text", { x, y: bottom + 16 }, label));
    }
    const stretched = evenUpTo > 0 && !even ? " (the two axes have different scales)" : "";
    root.append(svg("text", { x: (this.#left + right) / 2, y: bottom + 32 }, names[0] + stretched));
    root.append(svg("text", { class: "name", x: 0, y: 11 }, names[1].slice(0, 32)));
    const area = { x: this.#left, y: margin.top, width: this.#width, height: this.#height };
    this.#marks = svg("svg", { class: "marks", ...area, viewBox: Object.values(area).join(" ") });
    root.append(this.#marks);
    host.querySelector("svg")?.remove();
    host.prepend(root);
  }

  /** Where a point is, in pixels from the host's corner. */
  at([across, up]: Point): Point {
    return [this.#left + this.#width * this.#across.share(across), margin.top + this.#height * (1 - this.#up.share(up))];
  }

  add(mark: SVGElement): void {
    this.#marks.append(mark);
  }

  /** Joins points, except across those that are missing. */
  line(points: (Point | undefined)[], look: string): void {
    const d = points.map((point, i) => (point ? (points[i - 1] ? "L" : "M") + this.at(point).join(" ") : "")).join("");
    this.add(svg("path", { class: look, d }));
  }

  dot(point: Point | undefined, look: string, r: number): void {
    if (!point) return;
    const [cx, cy] = this.at(point);
    this.add(svg("circle", { class: look, cx, cy, r }));
  }

  /** Writes above a point, leaning towards the middle so that the edge does not cut it. */
  label(point: Point | undefined, text: string): void {
    if (!point) return;
    const [x, y] = this.at(point);
    const lean = ["name", "", "end"][Math.floor(3 * this.#across.share(point[0]))] ?? "";
    this.add(svg("text", { class: `label ${lean}`, x, y: y - 14 }, text));
  }
}
