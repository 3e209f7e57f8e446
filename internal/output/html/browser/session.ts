// One browser and one tab serve all the tests of a file, since starting either is what costs.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import puppeteer, { type LaunchOptions } from "puppeteer-core";

export const wide = { width: 1280, height: 720 };
const patience = 180_000;

export async function start(options: LaunchOptions) {
  const browser = await puppeteer.launch({
    executablePath: process.env.BROWSER,
    defaultViewport: wide,
    timeout: patience,
    protocolTimeout: patience,
    ...options,
  });
  after(() => browser.close());
  const [page] = await browser.pages();
  page.setDefaultTimeout(patience);

  // A request for anything else would break the page's content policy, which the console reports.
  const complaints: string[] = [];
  page.on("console", (message) => complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(String(error)));

  /** Waits until what follows from a change of size is drawn. */
  const settle = () => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  // biome-ignore lint/performance/useDomNodeTextContent: the tests read what is shown, not what is hidden.
  const text = (selector: string) => page.$eval(selector, (element) => (element as HTMLElement).innerText.replace(/\s+/g, " "));

  return {
    page,
    complaints,
    settle,
    text,
    async open(name: string) {
      await page.goto(pathToFileURL(join(process.env.PAGES ?? "", `${name}.html`)).href);
      await settle();
    },
    async reads(selector: string, ...phrases: string[]) {
      const all = await text(selector);
      for (const phrase of phrases) assert.ok(all.includes(phrase), `no "${phrase}" in ${selector}: ${all}`);
    },
  };
}
