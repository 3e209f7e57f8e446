import { dataOf, find, html } from "./dom.ts";
import { attachReader } from "./reader.ts";

/** As in chart.go. `at` is in percent of the plot's width. */
interface Readings {
  at: number[];
  labels: string[];
  remarks?: string[];
  links?: string[];
  series: { class: string; name: string; values: string[] }[];
}

/** Gives a chart, which the page already has drawn, its values. */
export function makeReadable(chart: HTMLElement): void {
  const { at, labels, remarks, links, series } = dataOf<Readings>(chart);
  const plot = find(chart, ".plot");
  const place = (item: number) => (at[item] / 100) * plot.clientWidth;
  attachReader(plot, {
    label: find(chart, "h3").textContent ?? "",
    count: () => at.length,
    near(x) {
      const gaps = at.map((_, item) => Math.abs(place(item) - x));
      return gaps.indexOf(Math.min(...gaps));
    },
    read(item) {
      const lines = [html("b", {}, labels[item])];
      for (const { class: colour, name, values } of series) {
        lines.push(html("p", {}, html("i", { class: colour }), `${name} `, html("b", {}, values[item])));
      }
      if (remarks?.[item]) lines.push(html("p", { class: "faint" }, remarks[item]));
      if (links?.[item]) lines.push(html("p", { class: "faint" }, "Choose it to open its page."));
      return { x: place(item), y: 0, lines };
    },
    open(item) {
      if (links?.[item]) location.assign(links[item]);
    },
  });
}
