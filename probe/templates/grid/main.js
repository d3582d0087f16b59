/**
 * @typedef {{basis: string, why: ?string, outcome: ?number}} Cell
 * @typedef {{name: string, description: string, outcomes: number[][], cells: [number, Cell][],
 *            changes: Record<string, {before: string, grade: string, lines: string[]}>}} Row
 */

/** @type {{releases: string[], bases: Record<string, string>, rows: Row[], lines: [string, string][]}} */
const past = JSON.parse(byId("data").textContent ?? "");
const cursor = make("b");

/** @type {{row: Row, place: number} | undefined} */
let chosen;

/** @param {HTMLElement} element @param {string} variable @param {number} value */
function styled(element, variable, value) {
  element.style.setProperty(variable, `${value}`);
  return element;
}

/** @param {Row} row @param {number} place */
const cellAt = (row, place) => row.cells.flatMap(([length, cell]) => Array.from({ length }, () => cell))[place];

/** Adjacent cells that are the same are one element, or there would be tens of thousands. @param {Row} row */
function drawRow(row) {
  const [element, cells] = [make("div", "row"), make("div", "cells")];
  cells.append(...row.cells.map(([length, cell]) => styled(make("i", cell.basis), "--length", length)));
  for (const [since, { grade }] of Object.entries(row.changes)) {
    cells.append(styled(make("b", grade), "--place", past.releases.indexOf(since)));
  }
  const under = (/** @type {MouseEvent} */ event) => {
    const { left, width } = cells.getBoundingClientRect();
    return Math.floor(((event.clientX - left) / width) * past.releases.length);
  };
  cells.onclick = (event) => (location.hash = address({ scenario: row.name, claude: past.releases[under(event)] }));
  cells.onmousemove = (event) => (cells.title = past.releases[under(event)] ?? "");
  element.append(link({ scenario: row.name }, "", row.name), cells);
  const outlines = new Set(row.outcomes.flat().map((line) => past.lines[line][0]));
  return { row, element, cells, text: [row.name, row.description, ...outlines].join(" ") };
}

/** @param {number} line */
function drawLine(line) {
  const [[outline, written], element] = [past.lines[line], make("details")];
  element.append(make("summary", "", outline), make("pre", "", JSON.stringify(JSON.parse(written), null, 2)));
  return element;
}

/** @param {Row} row @param {number} place */
function showCell(row, place) {
  const [release, { basis, why, outcome }] = [past.releases[place], cellAt(row, place)];
  field("release").value = release;
  byId("basis").textContent = `${release}: ${past.bases[basis]}${why === null ? "" : `: ${why}`}`;
  const changed = row.changes[release];
  byId("changes").replaceChildren(...(changed ? [make("h3", "", `Since ${changed.before}`), make("ul")] : []));
  byId("changes").lastElementChild?.append(...changed.lines.map((line) => make("li", "", line)));
  byId("recording").replaceChildren(...(row.outcomes[outcome ?? -1] ?? []).map(drawLine));
}

/** @param {URLSearchParams} asked */
function showAsked(asked) {
  const drawn = rows.find(({ row }) => row.name === asked.get("scenario"));
  const [claude, cells] = [asked.get("claude"), past.releases.keys()];
  const newest = drawn ? [...cells].findLast((place) => cellAt(drawn.row, place).basis === "measured") : undefined;
  const place = claude === null ? (newest ?? 0) : past.releases.indexOf(claude);
  chosen = drawn && place >= 0 ? { row: drawn.row, place } : undefined;
  byId("cell").hidden = !chosen;
  cursor.remove();
  if (!drawn || !chosen) {
    byId("name").textContent = asked.size ? "Not in this history" : "Choose a cell";
    const sought = [...asked.values()].filter(Boolean).join(" on ") || location.hash;
    byId("about").textContent = asked.size ? `The link is to ${sought}.` : "It shows which hooks that release fired in that scenario.";
    return;
  }
  [byId("name").textContent, byId("about").textContent] = [drawn.row.name, drawn.row.description];
  showCell(drawn.row, place);
  mark(byId("grid"), drawn.cells.appendChild(styled(cursor, "--place", place)));
}

/** @param {number} place */
function goTo(place) {
  if (chosen && past.releases[place]) location.replace(address({ scenario: chosen.row.name, claude: past.releases[place] }));
}

const rows = past.rows.map(drawRow);
const [head, none] = [make("div", "row head"), make("p", "faint")];
head.append(make("span"), ...past.releases.filter((_, place) => place % 2 === 0).map((release) => make("b", "", release)));
byId("grid").append(head, ...rows.map(({ element }) => element), none);
byId("release").append(...past.releases.map((release) => make("option", "", release)));
byId("release").onchange = () => goTo(past.releases.indexOf(field("release").value));
byId("filter").oninput = () => {
  rows.forEach(({ element, text }) => (element.hidden = !isWanted(text)));
  none.textContent = rows.every(({ element }) => element.hidden) ? `No scenario matches “${field("filter").value}”.` : "";
};
onArrows((by) => chosen && goTo(chosen.place + by));
follow(showAsked);
