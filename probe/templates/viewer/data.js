/**
 * @typedef {number | [number, number, number]} Colour
 * @typedef {{fg?: Colour, bg?: Colour, marks?: string[]}} Look
 * @typedef {{ms: number, lane: string, label: string, payload: string, step: ?number,
 *            truth: ?string, reducer: ?string, screen: number[]}} Point
 * @typedef {{timed: boolean, file?: ?string, steps?: Record<number, [number, string]>,
 *            rows: [Look, string][][], points: Point[]}} Timeline
 * @typedef {{step: number, class: string, accepted: ?string}} Miss
 * @typedef {{words: string[], misses: Miss[], blind_spots: {step: number}[],
 *            ambiguous: {step: number, shown?: string}[], unsettled?: {step: number}[]}} Judgement
 * @typedef {{scenario: string, claude: string, status: string, grade?: string, description?: string,
 *            releases?: string[], timeline?: Timeline, judgement: Judgement}} Run
 * @typedef {{serious: boolean, text: string, at: ?{step: number, hook: ?number}, changed: ?string}} Note
 * @typedef {{run: Run, notes: Note[]}} Case
 */

/** The cases come most serious first. @type {{reference: boolean, graded: boolean, versions: string[], cases: Case[]}} */
const report = JSON.parse(byId("data").textContent ?? "");

/** @param {Run} run */
const placeOf = (run) => ({ scenario: run.scenario, claude: run.claude });

/** @param {Run} run */
const pointsOf = (run) => run.timeline?.points ?? [];

/** @param {Run} run */
const verdictOf = (run) => run.status.replaceAll("-", " ") + (report.graded && run.grade ? ` (${run.grade})` : "");

/** The point that a note is about, or -1. @param {Run} run @param {Note} note */
function pointOf(run, { at, text, changed }) {
  const points = pointsOf(run);
  if (!at) return points.findIndex((point) => point.lane === "failure" && JSON.parse(point.payload).message === text);
  const end = points.findIndex((point) => point.step === at.step);
  const start = points.findLastIndex((point, index) => index < end && point.step !== null);
  const isSuch = (/** @type {Point} */ point) => point.lane === "hook" && JSON.parse(point.payload).hook_event_name === changed;
  const such = [...points.keys()].filter((index) => start < index && index < end && isSuch(points[index]));
  return such[at.hook ?? -1] ?? end;
}
