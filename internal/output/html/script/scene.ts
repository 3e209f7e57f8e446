import { axesOf, type Place, Plane, type Point } from "./plane.ts";

/** As in episode.go. Its lists are by step. */
export interface Scene {
  from: number;
  parted: number;
  earlier: boolean;
  field: string;
  notes: string[];
  fields: Field[];
  bodies: Path[];
  blamed?: string;
}

export interface Field {
  name: string;
  input?: boolean;
  predicted: string[];
  true: string[];
  wrong?: number[];
  levels?: Record<string, number>;
}

interface Path {
  body: string;
  seen: (Place | null)[];
  true: (Place | null)[];
}

const present = <T>(value: T | null | undefined): value is T => value !== null && value !== undefined;

/** The axes that show most of an episode, starting from those of the map. */
export function bestAxes(scene: Scene, usual: string): string {
  const { seen, true: actual } = scene.bodies[0];
  const [from, to] = [seen.at(-1), actual.at(-1)];
  if (!from || !to) return usual;
  const shown = (menu: string) => Math.hypot(...[...menu].map((axis) => to[Number(axis)] - from[Number(axis)]));
  const best = ["02", "01", "21"].reduce((a, b) => (shown(b) > shown(a) ? b : a));
  return shown(best) > 2 * shown(usual) ? best : usual;
}

/** Draws both sides' paths, and where each body was at one step. */
export function drawPaths(host: HTMLElement, scene: Scene, at: number, axes: string, closer: boolean): void {
  const { names, flatten } = axesOf(axes);
  const flat = (places: (Place | null)[]) => places.map((place) => (place ? flatten(place) : undefined));
  const [subject, ...others] = scene.bodies.map((path) => ({ name: path.body, seen: flat(path.seen), actual: flat(path.true) }));
  const framed = [subject, ...others.filter((other) => other.name === scene.blamed)].flatMap((body) => [...body.seen, ...body.actual]);
  const near = [subject.seen, subject.actual].flatMap((path) => path.slice(Math.max(at - 1, 0), at + 2));
  const plane = new Plane(host, {
    around: (closer ? near : framed).filter(present),
    names,
    evenUpTo: Infinity,
    least: closer ? 0.01 : 0.1,
  });

  for (const { name, seen, actual } of others) {
    const look = name === scene.blamed ? "other blamed" : "other";
    plane.line(seen, `trail dashed ${look}`);
    plane.line(actual, `trail ${look}`);
    plane.dot(seen[at], `hollow ${look}`, 7);
    plane.dot(actual[at], `dot ${look}`, 4.5);
    plane.label(actual[at] ?? seen[at], seen[at] ? name : `${name} (not in view)`);
  }
  drawSides(plane, subject.seen, subject.actual, at);
  plane.dot(subject.actual[scene.parted] ?? subject.seen[scene.parted], "hollow parted", 11);
}

/** Draws one field against the steps. */
export function drawField(host: HTMLElement, scene: Scene, field: Field, at: number): void {
  const points = (values: string[]) =>
    values.map((text, i): Point | undefined => {
      const value = field.levels && Object.hasOwn(field.levels, text) ? field.levels[text] : Number.parseFloat(text);
      return Number.isFinite(value) ? [scene.from + i, value] : undefined;
    });
  const [predicted, actual] = [points(field.predicted), points(field.true)];
  const plane = new Plane(host, { around: [...predicted, ...actual].filter(present), names: ["step", field.name], whole: true });
  drawSides(plane, predicted, actual, at);
  plane.dot(actual[scene.parted] ?? predicted[scene.parted], "hollow parted", 11);
}

function drawSides(plane: Plane, predicted: (Point | undefined)[], actual: (Point | undefined)[], at: number): void {
  plane.line(actual, "trail actual");
  plane.line(predicted, "trail dashed predicted");
  for (const point of actual) plane.dot(point, "dot actual", 2);
  plane.line([predicted[at], actual[at]], "trail gap");
  plane.dot(actual[at], "dot now actual", 4.5);
  plane.dot(predicted[at], "hollow now predicted", 7);
}
