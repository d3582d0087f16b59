import assert from "node:assert/strict";
import { test } from "node:test";
import { Project, browser, isInView, says } from "./support.mjs";

const open = await browser();
const project = new Project();
project.probe(0, "history", "--html", "history.html");

test("a cell opens its recording, and arrows and Back move as they should", async () => {
  const page = await open(project.url("history.html"));
  await page.locator("#filter").fill("permission denied interrupt");
  const row = page.locator(".row", { has: page.getByRole("link", { name: "permission-denied", exact: true }) });
  await row.locator(".cells .hooks").last().click();
  await says(page, "#basis", "2.1.335: measured");
  await says(page, "#changes", "Interrupt hook added");
  await page.locator("#recording summary", { hasText: "Interrupt" }).click();
  await says(page, "#recording pre", '"reason": "permission_denied"');
  await page.keyboard.press("ArrowLeft");
  await says(page, "#basis", "2.1.334: measured");
  assert.equal(await page.locator("#recording summary", { hasText: "Interrupt" }).count(), 0);
  assert.ok(await isInView(page.locator("#grid [aria-current]")));
  await page.goBack();
  await says(page, "#name", "Choose a cell");
});

test("a cell with no recording, a dead link and an empty search each say why", async () => {
  const page = await open(`${project.url("history.html")}#scenario=monitor-wakes&claude=2.1.113`, 390, 844);
  await says(page, "#basis", "not applicable");
  assert.equal(await page.locator("#recording *").count(), 0);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  await page.goto(`${project.url("history.html")}#scenario=plain-turn&claude=1.0.0`);
  await says(page, "#name", "Not in this history");
  await page.goto(`${project.url("history.html")}#nonsense`);
  await says(page, "#about", "The link is to #nonsense.");
  await page.locator("#filter").fill("zebra");
  await says(page, "#grid p", "No scenario matches");
});
