import { dataOf, find, html, onWidth, svg } from "./dom.ts";
import { axesOf, type Place, Plane, type Point } from "./plane.ts";
import { attachReader } from "./reader.ts";

/** As in map.go. */
interface WorldMap {
  across: number;
  up: number;
  spots: Spot[];
}

interface Spot {
  at: Place;
  kind: "episode" | "truncation" | "correction" | "bot";
  cohort?: string;
  class: string;
  size?: number;
  title: string;
  detail: string;
  episode?: string;
}

/** How near the pointer must come, in pixels. An episode is picked from a little further than its neighbours. */
const reach = 16;
const episodeLead = 8;

function mark(spot: Spot, [x, y]: Point, longest: number): SVGElement {
  const look = `spot ${spot.kind} ${spot.class}`;
  switch (spot.kind) {
    case "episode":
      return svg("path", { class: look, d: `M${x} ${y - 8}l8 8-8 8-8-8z` });
    case "truncation":
      return svg("path", { class: look, d: `M${x} ${y - 5}l5 9h-10z` });
    default:
      return svg("circle", { class: look, cx: x, cy: y, r: 2.5 + 6 * Math.sqrt((spot.size ?? 0) / longest) });
  }
}

export function drawMap(figure: HTMLElement, openEpisode: (id: string) => void): void {
  const { across, up, spots } = dataOf<WorldMap>(figure);
  const host = find(figure, ".plane");
  const axes = find<HTMLSelectElement>(figure, ".axes");
  const longest = Math.max(...spots.map((spot) => (spot.kind === "correction" && spot.size) || Number.MIN_VALUE));
  let drawn: { spot: Spot; pixel: Point }[] = [];

  function draw(): void {
    const hidden = [...figure.querySelectorAll("input")].filter((box) => !box.checked).map((box) => box.value);
    const { names, flatten } = axesOf(axes.value);
    const plane = new Plane(host, { around: spots.map((spot) => flatten(spot.at)), names, evenUpTo: 4, least: 1 });
    drawn = spots
      .filter((spot) => !hidden.includes(spot.kind) && !hidden.includes(spot.cohort ?? ""))
      .map((spot) => ({ spot, pixel: plane.at(flatten(spot.at)) }));
    for (const { spot, pixel } of [...drawn].reverse()) plane.add(mark(spot, pixel, longest));
  }

  axes.value = `${across}${up}`;
  figure.addEventListener("change", draw);
  onWidth(host, draw);
  attachReader(host, {
    label: "Map",
    count: () => drawn.length,
    near(x, y) {
      const gaps = drawn.map(({ spot, pixel }) => Math.hypot(pixel[0] - x, pixel[1] - y) - (spot.episode ? episodeLead : 0));
      const least = Math.min(...gaps);
      return least <= reach ? gaps.indexOf(least) : undefined;
    },
    read(item) {
      const { spot, pixel } = drawn[item];
      const place = spot.at.map((value, axis) => `${"xyz"[axis]} ${Number(value.toPrecision(4))}`).join(", ");
      const lines = [html("b", {}, spot.title), html("p", {}, spot.detail), html("p", { class: "faint" }, place)];
      return { x: pixel[0], y: pixel[1], lines };
    },
    open(item) {
      const episode = drawn[item]?.spot.episode;
      if (episode) openEpisode(episode);
    },
  });
}
