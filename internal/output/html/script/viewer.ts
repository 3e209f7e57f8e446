import { all, dataOf, find, html, onWidth, set } from "./dom.ts";
import { bestAxes, drawField, drawPaths, type Field, type Scene } from "./scene.ts";

/** Shows one episode at a time, at one of its steps. */
export class Viewer {
  #section: HTMLElement;
  #episodes: HTMLSelectElement;
  #axes: HTMLSelectElement;
  #fields: HTMLSelectElement;
  #step: HTMLInputElement;
  #usualAxes: string;
  #scene!: Scene;

  constructor(section: HTMLElement) {
    this.#section = section;
    this.#episodes = find(section, ".episodes");
    this.#axes = find(section, ".axes");
    this.#fields = find(section, ".fields");
    this.#step = find(section, "[type=range]");
    this.#usualAxes = section.dataset.axes ?? "02";

    this.#episodes.addEventListener("change", () => this.#open(this.#episodes.value));
    find(section, ".stage").addEventListener("input", () => this.#draw());
    find(section, ".parting").addEventListener("click", () => {
      this.#step.valueAsNumber = this.#scene.parted;
      this.#draw();
    });
    for (const link of all(document, "a.see")) {
      link.addEventListener("click", (event) => {
        event.preventDefault();
        this.visit(link.getAttribute("href")?.slice(1) ?? "");
      });
    }
    this.#open(this.#episodes.value);
    onWidth(section, () => this.#draw());
    addEventListener("hashchange", () => this.visit(location.hash.slice(1)));
    this.visit(location.hash.slice(1));
  }

  /** Opens an episode, if there is such a one, and brings it into view. */
  visit(id: string): void {
    if (![...this.#episodes.options].some((option) => option.value === id)) return;
    this.#open(id);
    this.#section.scrollIntoView();
    this.#step.focus({ preventScroll: true });
  }

  #open(id: string): void {
    this.#episodes.value = id;
    for (const story of all(this.#section, ".story")) story.hidden = story.id !== id;
    const scene = dataOf<Scene>(find(this.#section, `#${id}`));
    const last = scene.notes.length - 1;
    this.#scene = scene;
    this.#step.max = String(last);
    this.#step.valueAsNumber = last;
    this.#axes.value = bestAxes(scene, this.#usualAxes);
    this.#fields.replaceChildren(...scene.fields.map(({ name }) => new Option(name, name, false, name === scene.field)));
    const parting = find(this.#section, ".parting");
    parting.replaceChildren(`${scene.earlier ? "Already apart" : "Parted"} at ${scene.from + scene.parted}`);
    parting.parentElement?.style.setProperty("--at", String(scene.parted / Math.max(last, 1)));
    for (const key of all(this.#section, ".others")) key.hidden = scene.bodies.length < 2;
    this.#draw();
  }

  #draw(): void {
    const [scene, at] = [this.#scene, this.#step.valueAsNumber];
    const part = (selector: string) => find(this.#section, selector);
    const closer = find<HTMLInputElement>(this.#section, ".closer").checked;
    drawPaths(part(".paths .plane"), scene, at, this.#axes.value, closer);
    drawField(part(".values .plane"), scene, scene.fields[this.#fields.selectedIndex], at);

    const parted = at === scene.parted && `${scene.earlier ? "already apart" : "first difference"} in ${scene.field}`;
    const notes = [parted, scene.notes[at], at === scene.notes.length - 1 && "the snapshot that corrected it"].filter(Boolean).join("; ");
    part("output").replaceChildren(html("b", {}, `Step ${scene.from + at}`), notes && ` ${notes}`);
    set(this.#step, { "aria-valuetext": `step ${scene.from + at}` });
    part(".moment tbody").replaceChildren(...scene.fields.map((field) => row(field, at)));
  }
}

function row(field: Field, at: number): HTMLElement {
  const [predicted, actual] = [field.predicted[at], field.true[at]];
  const wrong = field.wrong?.includes(at);
  const differs = actual !== "" && actual !== predicted;
  return html(
    "tr",
    { class: wrong ? "bad" : differs ? "doubt" : "" },
    html("td", {}, field.name, field.input ? html("small", {}, " input") : ""),
    html("td", { class: "numbers" }, predicted),
    html("td", { class: "numbers" }, actual || "n/a"),
    html("td", {}, wrong ? "past epsilon" : differs ? "differs" : ""),
  );
}
