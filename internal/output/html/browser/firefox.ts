import assert from "node:assert/strict";
import { test } from "node:test";
import { start } from "./session.ts";

// Firefox looks up no name, so it reaches none of its own services.
const offline = { "network.dns.disabled": true, "network.proxy.type": 0, "network.captive-portal-service.enabled": false };
const { page, open, reads, complaints } = await start({ browser: "firefox", extraPrefsFirefox: offline });

test("a page draws, and its viewer and charts answer the keyboard", async () => {
  await open("shoved");
  await reads("h1", "FAIL");
  const widths = await page.$$eval(".plot path.line, .values path.actual, #map .marks", (all) =>
    all.map((e) => e.getBoundingClientRect().width),
  );
  assert.ok(Math.max(...widths) > 200 && widths.length > 3, `${widths}`);
  await page.focus("[type=range]");
  await page.keyboard.press("ArrowLeft");
  await reads("output", "Step 101 first difference in z");
  await page.focus(".plot");
  await page.keyboard.press("Home");
  await reads(".plot .tip", "0 to 1 s");
  assert.deepEqual(complaints, []);
});
