/** @type {{run: Run, buttons: HTMLElement[], at: number} | undefined} */
let current;

/** @param {number} index */
function showPoint(index) {
  const timeline = current?.run.timeline;
  const point = timeline?.points[index];
  if (!current || !timeline || !point) return;
  current.at = index;
  // Back leads to the last scenario, and not through each of this one's points.
  history.replaceState(null, "", address({ ...placeOf(current.run), point: `${index}` }));
  const payload = JSON.parse(point.payload);
  const next = timeline.points.slice(index).find((later) => later.step !== null)?.step;
  const [line, written] = (point.lane === "failure" ? payload.line : timeline.steps?.[next ?? -1]) ?? [];
  const step = point.lane === "failure" ? "" : ` (${point.step === null ? "before " : ""}step ${next})`;
  byId("where").replaceChildren(...(line && timeline.file ? [make("code", "", `${timeline.file}:${line}${step}: ${written}`)] : []));
  byId("point").textContent = `${point.lane}${timeline.timed ? ` at ${(point.ms / 1000).toFixed(2)} s` : ""}: ${point.label}`;
  byId("payload").textContent = JSON.stringify(payload, null, 2);
  byId("copy").textContent = "Copy";
  drawScreen(timeline, point);
  mark(byId("lanes"), current.buttons[index]);
}

/** @param {string} title @param {string} about */
function showNothing(title, about) {
  current = undefined;
  [byId("case").textContent, byId("about").textContent, byId("run").hidden] = [title, about, true];
  byId("findings").replaceChildren();
}

/** @param {Case} shown */
function showCase(shown) {
  const { run, notes } = shown;
  const others = run.releases && run.releases.length > 1 ? `It stands for ${run.releases.length} releases that behave alike.` : "";
  const screens = run.timeline?.timed === false ? "A recording has no screens or times; a live run has." : "";
  showNothing(`${run.scenario} on ${run.claude}: `, [run.description, others, screens].filter(Boolean).join(" "));
  byId("case").append(make("span", `${run.status} ${run.grade ?? ""}`, verdictOf(run)));
  for (const note of notes) {
    const point = pointOf(run, note);
    const item = byId("findings").appendChild(make("li", note.serious ? "serious" : ""));
    item.append(point < 0 ? note.text : link({ ...placeOf(run), point: `${point}` }, "", note.text));
  }
  byId("findings").scrollTop = 0;
  byId("run").hidden = !pointsOf(run).length;
  current = { run, buttons: drawLanes(shown), at: -1 };
}

/** The first failing miss, failure or change, and else the first checkpoint. @param {Case} shown */
function openingPoint({ run, notes }) {
  const telling = notes.filter((note) => note.serious || note.changed !== null).map((note) => pointOf(run, note));
  return [...telling, pointsOf(run).findIndex((point) => point.step !== null)].find((point) => point >= 0) ?? 0;
}

/** @param {URLSearchParams} asked */
function show(asked) {
  const [scenario, claude, point, step] = ["scenario", "claude", "point", "step"].map((key) => asked.get(key));
  const fits = (/** @type {Case} */ { run }) => (scenario ?? run.scenario) === run.scenario && (claude ?? run.claude) === run.claude;
  const shown = asked.size && scenario === null && claude === null ? undefined : report.cases.find(fits);
  mark(byId("matrix"), shown && cells.get(shown.run));
  if (!report.cases.length) return showNothing("Nothing was run", "This report has no scenario.");
  const sought = [scenario, claude].filter(Boolean).join(" on ") || location.hash;
  if (!shown) return showNothing("Not in this report", `The link is to ${sought}. Choose a scenario from the list.`);

  if (shown.run !== current?.run) showCase(shown);
  byId("case").scrollIntoView({ block: "nearest" });
  const points = pointsOf(shown.run);
  const wanted = points.findIndex((it, index) => (point === null ? step !== null && `${it.step}` === step : `${index}` === point));
  showPoint(wanted < 0 ? openingPoint(shown) : wanted);
  if (wanted < 0 && (point ?? step) !== null) byId("point").prepend(make("b", "could-not-tell", "The link's point is not in this run. "));
}

byId("lanes").onclick = ({ target }) => showPoint(Number(/** @type {HTMLElement} */ (target).dataset.point));
byId("copy").onclick = () =>
  navigator.clipboard.writeText(byId("payload").textContent ?? "").then(
    () => (byId("copy").textContent = "Copied"),
    () => (byId("copy").textContent = "The browser refused"),
  );
onArrows((by) => current && showPoint(current.at + by));
drawMatrix();
linkSummary();
follow(show);
