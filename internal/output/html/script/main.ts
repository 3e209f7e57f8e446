import { makeReadable } from "./chart.ts";
import { addCopyButton } from "./copy.ts";
import { all } from "./dom.ts";
import { drawMap } from "./map.ts";
import { Viewer } from "./viewer.ts";

document.documentElement.classList.add("scripted");
all(document, ".chart").forEach(makeReadable);
all(document, ".command p").forEach(addCopyButton);

const section = document.getElementById("viewer");
const viewer = section && new Viewer(section);
const map = document.getElementById("map");
if (map) drawMap(map, (episode) => viewer?.visit(episode));
