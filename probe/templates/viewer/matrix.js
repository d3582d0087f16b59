/** @type {Record<string, string>} */
const MARKS = { passed: "✓", written: "✓", failed: "✗", "could-not-tell": "?", skipped: "–", "field-added": "+", value: "≈" };

/** Each scenario's runs, most serious first. @type {Map<string, Run[]>} */
const scenarios = new Map();
report.cases.forEach(({ run }) => scenarios.set(run.scenario, [...(scenarios.get(run.scenario) ?? []), run]));

/** @type {Map<Run, HTMLElement>} */
const cells = new Map();

/** @param {Run} run */
function drawCell(run) {
  const sign = (run.status === "failed" && MARKS[run.grade ?? ""]) || MARKS[run.status];
  const cell = link(placeOf(run), `${run.status} ${run.grade ?? ""}`, sign);
  if (run.judgement.blind_spots.length) cell.append(make("span", "could-not-tell", "◌"));
  cell.title = cell.ariaLabel = `${run.scenario} on ${run.claude}: ${verdictOf(run)}`;
  cells.set(run, cell);
  return cell;
}

function drawMatrix() {
  const table = /** @type {HTMLTableElement} */ (byId("matrix"));
  table.classList.toggle("many", report.versions.length > 2);
  table.createTHead().insertRow().append(make("th"), ...report.versions.map((version) => make("th", "", version)));
  const body = table.createTBody();
  const rows = [...scenarios].map(([scenario, runs]) => {
    const row = body.insertRow();
    row.appendChild(make("th")).append(link(placeOf(runs[0]), "", scenario));
    for (const version of report.versions) row.insertCell().append(...runs.filter((run) => run.claude === version).map(drawCell));
    const hooks = runs.flatMap(pointsOf).filter((point) => point.lane === "hook").map((point) => point.label);
    const text = [scenario, ...new Set([...runs.map((run) => run.description ?? ""), ...hooks])].join(" ");
    return { row, text, fails: ["failed", "could-not-tell"].includes(runs[0].status) };
  });
  const filter = () => {
    rows.forEach(({ row, text, fails }) => (row.hidden = !isWanted(text) || (field("failures").checked && !fails)));
    const sought = field("filter").value.trim();
    const none = `No scenario${field("failures").checked ? " failed" : ""}${sought && `${field("failures").checked ? " and" : ""} matches “${sought}”`}.`;
    byId("none").textContent = rows.every(({ row }) => row.hidden) ? none : "";
  };
  byId("filter").oninput = byId("failures").onchange = filter;
  filter();
}

/** A name can be a plain word, so it is a link only where a list or a place has it. */
function linkSummary() {
  const names = [...scenarios.keys()].sort((a, b) => b.length - a.length).map((name) => name.replace(/[^\w-]/g, "\\$&"));
  const named = new RegExp(`(?<=^|\\(|[,:] | in )(${names.join("|")})(?:(?: step |:)(\\d+))?(?: on ([\\d.]*\\d))?(?=$|[,:)]| on | to | and | \\()`, "gm");
  for (const element of names.length ? document.querySelectorAll("#summary span, #summary pre") : []) {
    const text = element.textContent ?? "";
    let done = 0;
    element.replaceChildren();
    for (const { 0: all, 1: scenario, 2: step, 3: claude, index } of text.matchAll(named)) {
      const run = scenarios.get(scenario)?.find((it) => it.claude === claude);
      element.append(text.slice(done, index), link({ scenario, ...(run && placeOf(run)), ...(step && { step }) }, "", all));
      done = index + all.length;
    }
    element.append(text.slice(done));
  }
}
