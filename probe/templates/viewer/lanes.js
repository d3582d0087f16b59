/** @type {Record<string, number>} */
const ROWS = { action: 2, failure: 2, model: 3, hook: 4, truth: 5, checkpoint: 5, reducer: 6, subject: 7 };

/** What became of the subject's word: a class, and what to call it. @param {Judgement} judgement @param {?number} step */
function outcome({ misses, ambiguous, unsettled = [] }, step) {
  const miss = misses.find((it) => it.step === step);
  if (miss?.class === "blind") return ["excused", "blind spot"];
  if (miss) return miss.accepted === null ? ["miss", "wrong"] : ["excused", "accepted"];
  if (unsettled.some((it) => it.step === step)) return ["excused", "not judged"];
  return ambiguous.some((it) => it.step === step && it.shown !== undefined) ? ["excused", "ambiguous"] : [];
}

/** One column. Returns its button. @param {Run} run @param {number} index */
function drawPoint(run, index) {
  const points = pointsOf(run);
  const { lane, label, step, truth, reducer, ms } = points[index];
  /** @param {string} tag @param {string} className @param {string} text @param {number} row */
  const place = (tag, className, text, row) => {
    const cell = byId("lanes").appendChild(make(tag, className, text));
    [cell.style.gridArea, cell.dataset.point] = [`${row} / ${index + 2}`, `${index}`];
    return cell;
  };
  const [fault, called] = outcome(run.judgement, step);
  /** @param {string} word @param {?string} state @param {number} row */
  const placeJudged = (word, state, row) => place("div", `band ${fault ?? state}`, called ? `${word}\n${called}` : word, row);

  if (run.timeline?.timed) place("div", "time", (ms / 1000).toFixed(1), 1);
  const said = step !== null || reducer !== points[index - 1]?.reducer ? (reducer ?? "") : "";
  if (report.reference && fault) placeJudged(said || "idle", reducer, ROWS.reducer);
  else place("div", `band ${reducer}`, said, ROWS.reducer);
  const word = run.judgement.words[points.slice(0, index).filter((earlier) => earlier.step !== null).length];
  if (step !== null && !report.reference && word !== undefined) placeJudged(word || "nothing", truth, ROWS.subject);

  if (ROWS[lane] === ROWS.truth) {
    const blind = run.judgement.blind_spots.some((spot) => spot.step === step) ? " ◌" : "";
    return place("button", `band ${truth}`, step === null ? "" : `◆ ${label}${blind}\nstep ${step}`, ROWS.truth);
  }
  place("div", `band ${truth}`, "", ROWS.truth);
  const broken = label.replace(/[(:] ?(?=.{2})/, (sign) => (sign === "(" ? "\n(" : ":\n"));
  return place("button", `point ${lane}`, broken, ROWS[lane]);
}

/** Returns each point's button. @param {Case} shown */
function drawLanes({ run, notes }) {
  const [points, timed] = [pointsOf(run), run.timeline?.timed];
  byId("lanes").replaceChildren();
  byId("lanes").style.gridTemplateColumns = `repeat(${points.length + 1}, max-content)`;
  const names = [timed && "Seconds", "Actions", timed && "Model", "Hooks", "True state", "Reducer", !report.reference && "Yours"];
  names.forEach((name, row) => name && (byId("lanes").appendChild(make("div", "lane", name)).style.gridArea = `${row + 1} / 1`));
  const buttons = points.map((point, index) => Object.assign(drawPoint(run, index), { title: point.label }));
  notes.filter((note) => note.changed !== null).forEach((note) => buttons[pointOf(run, note)]?.classList.add("changed"));
  return buttons;
}
