import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { NEWEST, Project, REPO, browser, isInView, says } from "./support.mjs";

const HOSTILE = "</script></pre><img src=x onerror=document.title=1337>";
const open = await browser();
const project = new Project();
const CURRENT = "#lanes [aria-current]";

// A tracker that never sees a dialog, and a version bump.
project.probe(1, "check", "--claude", NEWEST, "--reducer", "sed 's/.*/active/'", "--html", "check.html");
project.probe(1, "diff", "2.1.259", NEWEST, "--html", "diff.html");

// One live run of each kind.
const turn = (/** @type {string} */ text) => `replies = [{ text = '${text}' }]\nsteps = [\n{ prompt = 'hi' },\n{ wait = 'idle' },\n]`;
project.write("<i>hostile.toml", turn(HOSTILE).replace("'idle'", "'idle', expect = { screen = '<b>never' }"));
project.write("wide.toml", turn("漢字🙂漢字 ends here"));
project.write("skipped.toml", `versions = "<2.1.100"\n${turn("a")}`);
project.write("doubt.toml", `${turn("a")}\n[claude]\nsettings.hooks.Stop = [{ hooks = [{ type = "command", command = "kill -KILL $CLAUDE_PID" }] }]`);
project.write("plain-turn.toml", turn("changed since"));
project.write(`recordings/${NEWEST}/plain-turn.jsonl`, readFileSync(join(REPO, `recordings/${NEWEST}/plain-turn.jsonl`), "utf8"));
const LIVE = ["--claude", NEWEST, "--sandbox", "strict", "--traces", "traces"];
project.probe(1, "run", "*.toml", ...LIVE, "--html", "run.html", "--json", "run.json");

/** @param {string} file @param {string} scenario @param {number[]} size */
const openAt = (file, scenario, ...size) => open(`${project.url(file)}#scenario=${encodeURIComponent(scenario)}`, ...size);

test("Back returns to the last scenario, and a pasted link is followed", async () => {
  const page = await open(project.url("check.html"));
  for (const name of ["clear", "exit"]) {
    await page.locator("#matrix").getByRole("link", { name, exact: true }).click();
    await says(page, "#case", `${name} on`);
    await page.keyboard.press("ArrowLeft");
  }
  await page.goBack();
  await says(page, "#case", "clear on");
  await page.goto(`${project.url("check.html")}#scenario=plain-turn&claude=${NEWEST}&point=0`);
  await says(page, "#point", "launch");
});

test("a link to what is not there says so, and opens nothing else", async () => {
  const page = await openAt("check.html", "gone");
  await says(page, "#case", "Not in this report");
  assert.equal(await page.locator("#run").isVisible(), false);
  await page.goto(`${project.url("check.html")}#scenario=plain-turn&point=99`);
  await says(page, "#point", "is not in this run");
});

test("an arrow with a modifier is the browser's", async () => {
  const page = await openAt("check.html", "plain-turn");
  const before = await page.locator("#point").textContent();
  for (const key of ["Shift+ArrowLeft", "Control+ArrowLeft", "Alt+ArrowRight"]) await page.keyboard.press(key);
  assert.equal(await page.locator("#point").textContent(), before);
  await page.keyboard.press("ArrowLeft");
  assert.notEqual(await page.locator("#point").textContent(), before);
});

test("a skipped scenario gives its reason, and nothing of the one before", async () => {
  const page = await openAt("run.html", "wide");
  await page.locator("#matrix").getByRole("link", { name: "skipped", exact: true }).click();
  await says(page, "#findings", "only for versions <2.1.100");
  await page.keyboard.press("ArrowRight");
  assert.deepEqual([await page.locator("#screen").isVisible(), await page.locator("#payload").isVisible()], [false, false]);
  assert.match(page.url(), /scenario=skipped/);
});

test("a failed run opens on its first failing miss, with its place in view, and no wrong word is green", async () => {
  // Its first miss is a blind spot.
  const page = await openAt("check.html", "trust-accepted");
  await says(page, CURRENT, "step 3");
  await says(page, "#where", /^trust-accepted\.toml:\d+ \(step 3\): .*wait = "idle"/);
  for (const part of [CURRENT, "#where", "#payload", "#copy"]) assert.ok(await isInView(page.locator(part)), part);
  await page.goto(`${project.url("check.html")}#scenario=sigkill-while-active`);
  await says(page, "#lanes .excused", /active\s+blind spot/);
  assert.equal(await page.locator("#lanes .band.active", { hasText: "blind spot" }).count(), 0);
});

test("drift comes most serious first, and opens on the changed hook", async () => {
  const page = await open(project.url("diff.html"));
  const grades = await page.locator("#matrix td a.failed").evaluateAll((cells) => cells.map((cell) => cell.classList[1]));
  const order = ["reducer", "state", "hooks", "field-removed", "field-added", "value"];
  assert.deepEqual(grades, grades.toSorted((a, b) => order.indexOf(a) - order.indexOf(b)));
  assert.ok(new Set(grades).size > 1);
  await page.goto(`${project.url("diff.html")}#scenario=permission-denied`);
  await says(page, `${CURRENT}.changed`, "Interrupt");
});

test("notes, red cells and the summary's names lead to their points", async () => {
  const page = await openAt("check.html", "permission-denied");
  await page.locator("#findings a", { hasText: "step 9" }).click();
  await says(page, CURRENT, "step 9");
  await page.locator("#lanes .miss").first().click();
  await says(page, CURRENT, "step 2");
  await page.locator("#summary summary").click();
  await page.locator("#summary a", { hasText: /^plain-turn step 5/ }).click();
  await says(page, "#case", "plain-turn on");
  await says(page, CURRENT, "step 5");
  assert.ok(await isInView(page.locator("#case")));
});

test("nothing that matters is scrolled out of view", async () => {
  const page = await openAt("diff.html", "permission-denied");
  const scrolled = () => page.locator("#findings").evaluate((box) => box.scrollTop);
  await page.locator("#findings").evaluate((box) => (box.scrollTop = 999));
  assert.ok((await scrolled()) > 0);
  await page.locator("#matrix").getByRole("link", { name: "two-bash-calls", exact: true }).click();
  await says(page, "#case", "two-bash-calls");
  assert.equal(await scrolled(), 0);
  assert.ok(await isInView(page.locator("#matrix thead th", { hasText: NEWEST })));
  const points = await page.locator("#lanes button").count();
  await page.locator("#lanes button").last().click();
  for (let left = points; left > 0; left--) {
    await page.keyboard.press("ArrowLeft");
    assert.ok(await isInView(page.locator(CURRENT)), `${left} from the start`);
  }
});

test("the filter searches names, descriptions and hooks, and says when nothing matches", async () => {
  const page = await open(project.url("diff.html"));
  const found = async (/** @type {string} */ words) => {
    await page.locator("#filter").fill(words);
    return page.locator("#matrix tbody tr:visible th").allTextContents();
  };
  for (const words of ["Subagent", "subagent asks", "PermissionRequest"]) assert.ok((await found(words)).includes("subagent-asks"), words);
  assert.ok(!(await found("PermissionRequest")).includes("plain-turn"));
  const description = /description = "(.*)"/.exec(readFileSync(join(REPO, "scenarios/rewind.toml"), "utf8"))?.[1] ?? "";
  assert.deepEqual(await found(description), ["rewind"]);
  assert.deepEqual(await found("zebra"), []);
  await says(page, "#none", "No scenario matches “zebra”");
  assert.ok((await found("")).includes("monitor-wakes"));
  await page.getByLabel("Failures only").check();
  assert.ok(!(await found("")).includes("monitor-wakes"));
});

test("wide characters keep to the grid, and the payload can be copied", async () => {
  const page = await openAt("run.html", "wide");
  const column = await page.locator("#screen div", { hasText: "ends here" }).evaluate((row) => {
    const [node, range] = [document.evaluate(".//text()[contains(., 'ends')]", row, null, 9).singleNodeValue, new Range()];
    if (!node) return -1;
    const at = node.textContent?.indexOf("ends") ?? 0;
    range.setStart(node, at);
    range.setEnd(node, at + 4);
    const { left, width } = range.getBoundingClientRect();
    return (left - row.getBoundingClientRect().left) / (width / 4);
  });
  assert.ok(Math.abs(column - "● ".length - 5 * 2 - 1) < 0.1, `${column}`);
  assert.ok(await isInView(page.locator("#payload")));
  await page.locator("#copy").click();
  await says(page, "#copy", "Copied");
  assert.equal(JSON.parse(await page.evaluate(() => navigator.clipboard.readText())).state, "idle");
});

test("text stays text", async () => {
  const page = await openAt("run.html", "<i>hostile");
  await says(page, CURRENT, "<b>never");
  await says(page, "#where", "<i>hostile.toml:4");
  // The screen is read at the settled point, since Claude may fire Stop before it has drawn the reply.
  await says(page, "#screen", HOSTILE);
  assert.equal(await page.locator("img, i").count(), 0);
  await page.locator(".point.hook[title=Stop]").click();
  await says(page, "#payload", HOSTILE);
  assert.equal(await page.locator("img, i").count(), 0);
  assert.match(await page.title(), /^probe: /);
});

test("a run that could not tell, a stale one and an empty report each say so", async () => {
  const page = await openAt("run.html", "doubt");
  await says(page, "#case", "could not tell");
  await says(page, `${CURRENT}.failure`, /./);
  await page.goto(`${project.url("run.html")}#scenario=plain-turn`);
  await says(page, "#findings", "the recording is stale");
  project.probe(0, "run", "wide.toml", ...LIVE, "--shard", "2/2", "--html", "empty.html");
  await page.goto(project.url("empty.html"));
  await says(page, "#case", "Nothing was run");
});

test("nothing is cut off or sticks out, on a desktop or a phone", async () => {
  for (const size of [[1280, 800], [390, 844]]) {
    for (const [file, scenario] of [["run.html", "<i>hostile"], ["check.html", "elicitation-after-approval"]]) {
      const page = await openAt(file, scenario, ...size);
      await page.locator("#summary summary").click();
      await page.locator("#help summary").click();
      const cut = await page.locator("html, main, header, #summary pre, #lanes > *").evaluateAll((all) =>
        all.filter((it) => it.scrollWidth > it.clientWidth + 1).map((it) => it.outerHTML.slice(0, 100)),
      );
      assert.deepEqual(cut, [], `${file} at ${size}`);
    }
  }
});
