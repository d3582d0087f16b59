// @ts-check
"use strict";

// Text from scenarios, screens and payloads only ever goes into textContent.

/**
 * @typedef {number | [number, number, number]} Colour
 * @typedef {{fg?: Colour, bg?: Colour, marks?: string[]}} Look
 * @typedef {{ms: number, lane: string, label: string, payload: string, step: ?number,
 *            truth: ?string, reducer: ?string, screen: number[]}} Point
 * @typedef {{timed: boolean, rows: [Look, string][][], points: Point[]}} Timeline
 * @typedef {{step: number, class: string, shown: string}} Miss
 * @typedef {{scenario: string, claude: string, status: string, timeline?: Timeline,
 *            judgement: {words: string[], misses: Miss[], blind_spots: {step: number}[],
 *                        ambiguous: {step: number, shown?: string}[]}}} Case
 * @typedef {{serious: boolean, text: string}} Note
 */

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {{reference: boolean, cases: Case[], notes: Note[][]}} */
const report = JSON.parse(byId("data").textContent ?? "");

/** @type {Record<string, string>} */
const MARKS = { passed: "✓", written: "✓", failed: "✗", "could-not-tell": "?", skipped: "–" };
/** @type {Record<string, number>} */
const ROWS = { action: 2, failure: 2, model: 3, hook: 4, truth: 5, checkpoint: 5, reducer: 6, subject: 7 };
const BASIC = "000 c33 3a3 cb3 47d b5b 3bb ccc 777 f66 6e6 fe6 7af f8f 6ee fff".split(" ");

/** @param {string} tag @param {string} className @param {string} text */
function make(tag, className = "", text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

/** @param {HTMLElement} within @param {HTMLElement} button */
function press(within, button) {
  within.querySelector("[aria-pressed=true]")?.removeAttribute("aria-pressed");
  button.setAttribute("aria-pressed", "true");
}

/** The xterm palette. @param {Colour | undefined} colour @returns {string} */
function css(colour) {
  if (colour === undefined) return "";
  if (typeof colour !== "number") return `rgb(${colour.join(" ")})`;
  if (colour < 16) return `#${BASIC[colour]}`;
  const grey = 8 + (colour - 232) * 10;
  const level = (/** @type {number} */ unit) => [0, 95, 135, 175, 215, 255][Math.floor((colour - 16) / unit) % 6];
  return css(colour >= 232 ? [grey, grey, grey] : [level(36), level(6), level(1)]);
}

/** @param {[Look, string][]} spans */
function screenRow(spans) {
  const row = make("div");
  for (const [look, text] of spans) {
    const span = row.appendChild(make("span", look.marks?.join(" "), text));
    const [fg, bg] = [css(look.fg), css(look.bg)];
    [span.style.color, span.style.background] = look.marks?.includes("inverse") ? [bg || "#101114", fg || "#d7dae0"] : [fg, bg];
  }
  return row;
}

/** @param {Timeline} timeline @param {Point} point */
function showPoint(timeline, point) {
  const when = timeline.timed ? ` at ${(point.ms / 1000).toFixed(2)} s` : "";
  byId("point").textContent = `${point.lane}${when}: ${point.label} (← and → step through the run)`;
  const rows = point.screen.map((row) => timeline.rows[row]);
  // A long gap would push the input box out of view.
  const kept = rows.filter((row, index) => row.length || rows[index - 1]?.length);
  byId("screen").replaceChildren(...(timeline.timed ? kept.map(screenRow) : ["A recording has no screens; `probe run --html` shows them."]));
  byId("payload").textContent = JSON.stringify(JSON.parse(point.payload), null, 2);
}

/** @param {HTMLElement} cell @param {number} row @param {number} column */
function place(cell, row, column) {
  cell.style.gridArea = `${row} / ${column}`;
  return byId("lanes").appendChild(cell);
}

/** One column of the lanes. Returns its button. @param {Case} run @param {Point[]} points @param {number} index */
function drawPoint(run, points, index) {
  const [point, column] = [points[index], index + 2];
  const isCheckpoint = point.lane === "checkpoint";
  const blind = run.judgement.blind_spots.some((spot) => spot.step === point.step);
  const missed = run.judgement.misses.some((miss) => miss.step === point.step && miss.class !== "blind");
  const ambiguous = run.judgement.ambiguous.some((spot) => spot.step === point.step && spot.shown !== undefined);
  const verdict = missed ? " miss" : blind || ambiguous ? " blind" : "";
  if (run.timeline?.timed) place(make("div", "time", (point.ms / 1000).toFixed(1)), 1, column);

  const changed = point.reducer !== points[index - 1]?.reducer;
  const reducerClass = `band ${point.reducer ?? ""}${report.reference ? verdict : ""}`;
  place(make("div", reducerClass, changed || isCheckpoint ? point.reducer ?? "" : ""), ROWS.reducer, column);
  if (isCheckpoint && !report.reference) {
    const word = run.judgement.words[points.slice(0, index).filter((earlier) => earlier.lane === "checkpoint").length];
    if (word !== undefined) place(make("div", `band ${point.truth}${verdict}`, word || "nothing"), ROWS.subject, column);
  }

  if (ROWS[point.lane] === ROWS.truth) {
    const label = isCheckpoint ? `◆ ${point.label}${blind ? "\nblind spot" : ambiguous ? "\nambiguous" : ""}` : "";
    return place(make("button", `band ${point.truth}${blind ? " blind" : ""}`, label), ROWS.truth, column);
  }
  place(make("div", `band ${point.truth ?? ""}`), ROWS.truth, column);
  const label = point.label.replace(/[(:] ?(?=.{2})/, (mark) => (mark === "(" ? "\n(" : ":\n"));
  return place(make("button", `point ${point.lane}`, label.length > 40 ? `${label.slice(0, 40)}…` : label), ROWS[point.lane], column);
}

/** @param {Case} run @param {number} [chosen] */
function showCase(run, chosen) {
  const number = report.cases.indexOf(run);
  byId("case").replaceChildren(`${run.scenario} on ${run.claude}: `, make("span", run.status, run.status.replaceAll("-", " ")));
  byId("findings").replaceChildren(...report.notes[number].map((note) => make("li", note.serious ? "serious" : "", note.text)));
  for (const id of ["lanes", "point", "screen", "payload"]) byId(id).replaceChildren();
  const timeline = run.timeline;
  if (!timeline?.points.length) return;

  const { points } = timeline;
  byId("lanes").style.gridTemplateColumns = `repeat(${points.length + 1}, max-content)`;
  const lanes = [timeline.timed ? "Seconds" : "", "Actions", "Model", "Hooks", "True state", "Reducer", ...(report.reference ? [] : ["Yours"])];
  lanes.forEach((name, row) => place(make("div", "lane", name), row + 1, 1));
  const buttons = points.map((point, index) => {
    const button = drawPoint(run, points, index);
    button.title = point.label;
    button.onclick = () => {
      press(byId("lanes"), button);
      button.scrollIntoView({ block: "nearest", inline: "nearest" });
      history.replaceState(null, "", `#${new URLSearchParams({ scenario: run.scenario, claude: run.claude, point: `${index}` })}`);
      showPoint(timeline, point);
    };
    return button;
  });
  document.onkeydown = (event) => {
    const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (move && event.target !== byId("filter")) buttons[buttons.findIndex((button) => button.hasAttribute("aria-pressed")) + move]?.click();
  };
  const wrong = (/** @type {Point} */ point) => point.lane === "failure" || run.judgement.misses.some((miss) => miss.step === point.step);
  const first = points.find(wrong) ?? points.find((point) => point.lane === "checkpoint") ?? points[0];
  (buttons[chosen ?? -1] ?? buttons[points.indexOf(first)]).click();
}

function drawMatrix() {
  const asked = new URLSearchParams(location.hash.slice(1));
  const named = report.cases.find((run) => run.scenario === asked.get("scenario") && run.claude === asked.get("claude"));
  const opening = named ?? report.cases.find((run) => run.status === "failed" || run.status === "could-not-tell") ?? report.cases[0];
  const versions = [...new Set(report.cases.map((run) => run.claude))];
  byId("matrix").appendChild(make("tr")).append(make("th"), ...versions.map((version) => make("th", "", version)));
  const rows = [...new Set(report.cases.map((run) => run.scenario))].sort().map((scenario) => {
    const row = byId("matrix").appendChild(make("tr"));
    row.append(make("th", "", scenario));
    for (const version of versions) {
      const cell = row.appendChild(make("td"));
      const run = report.cases.find((other) => other.scenario === scenario && other.claude === version);
      if (!run) continue;
      const button = cell.appendChild(make("button", run.status, MARKS[run.status]));
      if (run.judgement.blind_spots.length) button.append(make("span", "blind-mark", " ◌"));
      button.title = `${scenario} on ${version}: ${run.status}`;
      button.onclick = () => {
        press(byId("matrix"), button);
        showCase(run);
      };
      if (run === opening) press(byId("matrix"), button);
    }
    return { row, scenario };
  });
  const filter = /** @type {HTMLInputElement} */ (byId("filter"));
  filter.oninput = () => rows.forEach(({ row, scenario }) => (row.hidden = !scenario.includes(filter.value)));
  if (opening) showCase(opening, asked.has("point") ? Number(asked.get("point")) : undefined);
  byId("matrix").querySelector("[aria-pressed=true]")?.scrollIntoView({ block: "nearest" });
}

drawMatrix();
