// Elements are only ever given text, so no name from a game can become markup.

type Child = Node | string;
type Attributes = Record<string, string | number>;

export function all(root: ParentNode, selector: string): HTMLElement[] {
  return [...root.querySelectorAll<HTMLElement>(selector)];
}

export function find<E extends Element = HTMLElement>(root: ParentNode, selector: string): E {
  const found = root.querySelector<E>(selector);
  if (!found) throw new Error(`the page has no ${selector}`);
  return found;
}

/** Reads the JSON that the template put inside an element. Its texts lose their controls, as all others on the page have. */
export function dataOf<T>(root: ParentNode): T {
  const clean = (_: string, value: unknown) => (typeof value === "string" ? value.replace(/[\p{Cc}\p{Bidi_Control}]/gu, "\ufffd") : value);
  return JSON.parse(find(root, 'script[type="application/json"]').textContent ?? "", clean);
}

export function set<E extends Element>(element: E, attributes: Attributes, ...children: Child[]): E {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

export function html(tag: string, attributes: Attributes = {}, ...children: Child[]): HTMLElement {
  return set(document.createElement(tag), attributes, ...children);
}

export function svg(tag: string, attributes: Attributes = {}, ...children: Child[]): SVGElement {
  return set(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, ...children);
}

/** Draws once an element has a width, and again whenever that changes. */
export function onWidth(element: Element, draw: () => void): void {
  let width = 0;
  new ResizeObserver(() => {
    if (element.clientWidth === width) return;
    width = element.clientWidth;
    draw();
  }).observe(element);
}
