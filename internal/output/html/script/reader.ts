import { html, set } from "./dom.ts";

/** What is shown of one item, and where, in pixels from the corner of its picture. */
export interface Reading {
  x: number;
  y: number;
  lines: HTMLElement[];
}

/** The items of a picture, by number. */
export interface Items {
  label: string;
  count(): number;
  read(item: number): Reading;
  /** The item at a place, if there is one. */
  near(x: number, y: number): number | undefined;
  open(item: number): void;
}

const strides: Record<string, number> = {
  ArrowRight: 1,
  ArrowUp: 1,
  ArrowLeft: -1,
  ArrowDown: -1,
  PageUp: 10,
  PageDown: -10,
  Home: -Infinity,
  End: Infinity,
};

/** Lets the pointer, a finger and the keyboard read a picture's items. To a screen reader it is a slider. */
export function attachReader(picture: HTMLElement, items: Items): void {
  const cursor = html("div", { class: "cursor", hidden: "" });
  const tip = html("div", { class: "tip", hidden: "" });
  set(picture, { role: "slider", tabindex: 0, "aria-label": items.label, "aria-valuemin": 0, "aria-valuenow": 0 }, cursor, tip);
  let current = 0;

  function show(item: number | undefined): void {
    cursor.hidden = tip.hidden = item === undefined || items.count() === 0;
    if (item === undefined || tip.hidden) return;
    current = Math.max(Math.min(item, items.count() - 1), 0);
    const { x, y, lines } = items.read(current);
    tip.replaceChildren(...lines);
    const spoken = lines.map((line) => line.textContent).join(", ");
    set(picture, { "aria-valuemax": items.count() - 1, "aria-valuenow": current, "aria-valuetext": spoken });
    const room = picture.clientWidth - tip.offsetWidth;
    const left = x + 14 <= room ? x + 14 : Math.max(x - 14 - tip.offsetWidth, Math.min(room, 0));
    tip.style.translate = `${left}px ${Math.max(y - tip.offsetHeight - 8, 0)}px`;
    cursor.style.translate = `${x}px ${y}px`;
  }

  function under(event: MouseEvent): number | undefined {
    const box = picture.getBoundingClientRect();
    return items.near(event.clientX - box.left, event.clientY - box.top);
  }

  picture.addEventListener("pointermove", (event) => show(under(event)));
  picture.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && show(undefined));
  picture.addEventListener("focus", () => picture.matches(":focus-visible") && show(current));
  picture.addEventListener("blur", () => show(undefined));
  picture.addEventListener("click", (event) => {
    const item = under(event);
    show(item);
    if (item !== undefined) items.open(item);
  });
  picture.addEventListener("keydown", (event) => {
    const stride = strides[event.key];
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (stride !== undefined) show(current + stride);
    else if (event.key === "Enter") items.open(current);
    else if (event.key === "Escape") show(undefined);
    else return;
    event.preventDefault();
  });
}
