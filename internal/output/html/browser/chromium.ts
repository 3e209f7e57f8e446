import assert from "node:assert/strict";
import { describe, test } from "node:test";
import axe from "axe-core";
import { start, wide } from "./session.ts";

// Chromium does not start as root with its sandbox.
const args = [
  "--disable-gpu",
  "--no-proxy-server",
  "--host-resolver-rules=MAP * ~NOTFOUND",
  ...(process.getuid?.() ? [] : ["--no-sandbox"]),
];
const { page, open, settle, text, reads, complaints } = await start({ args, pipe: true });

const count = (selector: string) => page.$$eval(selector, (all) => all.length);
const bottomOf = (selector: string) => page.$eval(selector, (element) => element.getBoundingClientRect().bottom + scrollY);
const chart = (label: string) => `[aria-label="${label}"]`;

async function press(...keys: Parameters<typeof page.keyboard.press>[0][]) {
  for (const key of keys) await page.keyboard.press(key);
}

/** What axe finds wrong. In the dark only the colours are new. */
async function violations(scheme: "light" | "dark") {
  await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: scheme }]);
  const options: axe.RunOptions = {
    resultTypes: ["violations"],
    runOnly: scheme === "dark" ? ["color-contrast", "link-in-text-block"] : undefined,
  };
  return page.evaluate(async (options) => {
    const { violations } = await (window as unknown as { axe: typeof axe }).axe.run(options);
    return violations.map((v) => `${v.id}: ${v.nodes[0].html} ${v.nodes[0].failureSummary}`);
  }, options);
}

/** The text that is too small to read, or that leaves its card or the screen. */
function unreadable() {
  const found = document.documentElement.scrollWidth > innerWidth ? ["the page scrolls sideways"] : [];
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  const range = document.createRange();
  while (texts.nextNode()) {
    const parent = texts.currentNode.parentElement;
    range.selectNode(texts.currentNode);
    const box = range.getBoundingClientRect();
    if (!parent || box.width === 0 || parent.closest(".unseen, .marks")) continue;
    const card = (parent.closest(".card, .answer, .tiles > div") ?? document.body).getBoundingClientRect();
    const scale = parent instanceof SVGGraphicsElement ? (parent.getScreenCTM()?.a ?? 0) : 1;
    const small = scale * Number.parseFloat(getComputedStyle(parent).fontSize) < 12;
    if (small || box.left < card.left || box.right > card.right)
      found.push(`${small ? "small" : "cut"}: ${parent.outerHTML.slice(0, 200)}`);
  }
  return found;
}

/** Loads a page once, for the checks that every page must pass and then for its own. */
function onPage(name: string, tests: () => void = () => {}) {
  describe(name, () => {
    test("it loads with no complaint, gives the next command, and shows no backtick", async () => {
      await open(name);
      assert.match(await text(".next code"), /^simulate \S/);
      assert.doesNotMatch(await text("main"), /`/);
      assert.deepEqual(complaints.splice(0), []);
    });
    test("axe passes, light and dark", async () => {
      await page.evaluate(axe.source);
      assert.deepEqual([...(await violations("dark")), ...(await violations("light"))], []);
    });
    test("everything is readable at a phone's width", async () => {
      await page.setViewport({ width: 360, height: 720 });
      await settle();
      const found = await page.evaluate(unreadable);
      await page.setViewport(wide);
      await settle();
      assert.deepEqual(found, []);
    });
    tests();
    test("using it raised no error", () => assert.deepEqual(complaints.splice(0), []));
  });
}

onPage("truncated", () => {
  test("the failing call site is on the first screen, before any cause", async () => {
    await reads("h1", "FAIL", "truncated queries was 317");
    await reads(".clue", "blast", "matched up to 100 bodies and kept 64", "server.query_cap");
    assert.ok((await bottomOf(".clue")) < wide.height / 2);
  });
  test("a spike in tick time names its stage and system", async () => {
    const plot = await page.$(chart("Tick work"));
    await plot?.scrollIntoView();
    const box = await plot?.boundingBox();
    assert.ok(box);
    await page.mouse.move(box.x + (box.width * 11.5) / 20, box.y + 40);
    await reads(`${chart("Tick work")} .tip`, "11 to 12 s", "max 105 ms", "stage step 101 ms, system pickups 98 ms");
    await page.focus(chart("Time by stage mean for a tick"));
    await press("Home", "PageUp", "ArrowRight");
    await reads(":focus .tip", "11 to 12 s", "step 4.2 ms", "inputs 1.6 ms");
  });
  test("the map has cohorts, details on hover, and says that it is a sample", async () => {
    await reads("#map", "mobile", "spectators", "x across, z up", "a sample of 200 of the 2,000 mispredictions");
    assert.equal(await page.$eval("#map .axes", (menu) => (menu as HTMLSelectElement).value), "02");
    const fills = await page.$$eval("#map .correction", (all) => new Set(all.map((spot) => getComputedStyle(spot).fill)).size);
    assert.equal(fills, 2);
    await page.click("#map [value=cohort0]");
    assert.equal(await count("#map .correction"), 50);
    await page.click("#map [value=truncation]");
    await page.hover("#map .correction:last-child");
    await reads("#map .tip", "Mispredicted by 1", "bot 0 at 0 s, cohort spectators", "x 0, y 0, z 0");
  });
  test("the keyboard reaches every chart, and its values", async () => {
    await page.focus("nav a");
    const reached = new Set<string>();
    for (let presses = 0; presses < 80 && !(await count("summary:focus")); presses++) {
      await press("Tab");
      const spoken = await page.$eval(":focus", (e) => e.matches(".plot, .plane") && e.ariaValueText && e.ariaLabel);
      if (spoken) reached.add(spoken);
    }
    assert.equal(reached.size, await count(".plot, #map .plane"));
    await page.focus(chart("Tick work by percentile"));
    await press("End", "ArrowLeft");
    await reads(":focus .tip", "p99 at most 7.83 ms");
  });
});

onPage("bug", () => {
  test("a proved bug comes first, with word that nothing was gated", async () => {
    await reads(".standing", "NOT GATED A bug in the game", "Nothing was gated");
    await reads(".clue", "hidden-state", "world.ts:12", "a step reads coyote");
    assert.equal(await count("[data-tone=good], .good"), 0);
  });
  test("a side-scroller is drawn from the side, and fills the map", async () => {
    assert.equal(await page.$eval("#map .axes", (menu) => (menu as HTMLSelectElement).value), "01");
    const ys = await page.$$eval("#map .bot", (all) => all.map((spot) => spot.getBoundingClientRect().y));
    assert.ok(Math.max(...ys) - Math.min(...ys) > 200);
    await reads("#map .plane", "different scales");
  });
  test("a cause has one colour everywhere, and no other has it", async () => {
    const pairs = await page.evaluate(() => {
      const ink = (e: Element | null, pseudo?: string) => e && getComputedStyle(e, pseudo).backgroundColor;
      const chart = document.querySelector('[aria-label="Mispredictions by cause"]')?.parentElement;
      const areas = [...(chart?.querySelectorAll(".area") ?? [])].reverse();
      return [
        ...[...document.querySelectorAll(".cause")].map((e) => [e.textContent, ink(e, "::before")]),
        ...[...document.querySelectorAll("td:has(.cause) + .bars i")].map((e) => [e.closest("tr")?.firstChild?.textContent, ink(e)]),
        ...[...(chart?.querySelectorAll("li") ?? [])].map((e, i) => [e.textContent, getComputedStyle(areas[i]).fill]),
      ];
    });
    assert.ok(pairs.length > 12);
    const distinct = (values: unknown[]) => new Set(values).size;
    assert.deepEqual([distinct(pairs.map(String)), distinct(pairs.map((p) => p[0])), distinct(pairs.map((p) => p[1]))], [4, 4, 4]);
  });
});

onPage("starved", () => {
  test("an inconclusive run says why and what to do, with no tick or cross", async () => {
    await reads(".answer", "INCONCLUSIVE", "90 ms behind", "holds about 140 bots", "simulate arena --bots 140", "simulate arena --virtual");
    assert.doesNotMatch(await text(".limits"), /[✓✗]/);
    assert.equal(await count(".good, .culprits"), 0);
  });
});

onPage("search", () => {
  test("a capacity page gives the limit in words, and explains each repeat", async () => {
    await reads(".answer", "holds 300 players", "With 310 players, too many ticks ran over their budget", "must be under 1%");
    await reads(
      ".table.wide",
      "310 fail too many ticks ran over their budget again, to confirm that it fails",
      "again, to confirm that it holds",
    );
    await reads("#repeats", "a third decides");
  });
});

onPage("shoved", () => {
  const step = () => text("output");
  test("a culprit leads to its episode, with the proof and the commands", async () => {
    await page.select(".episodes", "episode-3");
    await page.click(".culprits .see");
    await reads(
      ".story:not([hidden])",
      "server-write",
      "wrote z at step 101",
      "the error vanishes",
      "simulate explain run --bot",
      "simulate replay",
    );
    assert.equal(await count("#episode-1:not([hidden])"), 1);
    assert.ok(await (await page.$(".paths"))?.isIntersectingViewport());
  });
  test("scrubbing shows each step's inputs and fields, and marks where they parted", async () => {
    const gap = () => page.$$eval(".paths .now", ([a, b]) => Math.abs(Number(a.getAttribute("cy")) - Number(b.getAttribute("cy"))));
    await press("Home");
    assert.equal(await step(), "Step 100");
    assert.equal(await count(".moment .bad"), 0);
    assert.equal(await gap(), 0);
    await page.click(".parting");
    assert.equal(await step(), "Step 101 first difference in z; room code wrote z");
    await reads(".moment", "steer input", "z 0 1 past epsilon");
    assert.equal(await count(".moment .bad"), 1);
    assert.ok((await gap()) > 100);
  });
  test("a point on the map leads to its episode", async () => {
    await page.focus("#map .plane");
    await press("Home", "ArrowRight", "Enter");
    assert.equal(await count("#episode-2:not([hidden])"), 1);
    await page.click("#map .episode:last-child");
    assert.equal(await count("#episode-1:not([hidden])"), 1);
  });
});

onPage("hostile", () => {
  test("names stay text, and the body that mattered is drawn", async () => {
    await page.focus("#map .plane");
    await press("End");
    await reads("#map .tip", "<script>");
    await reads(".paths .plane", "</script>crate (not in view)");
    assert.equal(await count(".paths circle.blamed"), 1);
    assert.equal(await count("img, script:not([type])"), 1);
  });
  test("the checks notice a foreign script, a request, faint text and small text", async () => {
    await page.evaluate(() => {
      document
        .querySelector("main")
        ?.insertAdjacentHTML("afterbegin", '<p style="color:#ddd;font-size:7px">faint</p><img alt="" src="x.png">');
      document.body.append(Object.assign(document.createElement("script"), { text: "document.title = 'ran'" }));
    });
    assert.match(String(await violations("light")), /color-contrast/);
    assert.match(String(await page.evaluate(unreadable)), /small/);
    assert.notEqual(await page.title(), "ran");
    assert.equal(complaints.splice(0).filter((said) => said.includes("Content Security Policy")).length, 2);
  });
});

onPage("unmeasured");

onPage("trend/trend", () => {
  test("the bad night is marked and linked, with what changed from what to what", async () => {
    assert.equal(await count(".finding"), 1);
    await reads(".finding", "night #2 · fail", "params.crates from 40 to 400", "Mispredicted from 1.25% to 8%");
    assert.match(await text(".next"), /simulate compare .*night #1' .*night #2'/);
    const [band, dot] = await page.$$eval(`${chart("Mispredicted")} :is(.band.bad, .dot:nth-of-type(3))`, (all) =>
      all.map((e) => Math.round(e.getBoundingClientRect().x + e.getBoundingClientRect().width / 2)),
    );
    assert.ok(Math.abs(band - dot) <= 1);
    await page.focus(chart("Mispredicted"));
    await press("End", "ArrowLeft");
    await reads(":focus .tip", "night #2: fail", "8%", "from 40 to 400");
    await Promise.all([page.waitForNavigation(), page.click(".finding a")]);
    await reads("h1", "FAIL");
  });
});
