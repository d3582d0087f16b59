//! Which cells to measure next.

use super::cell::{Cell, Line, SPACING};
use std::{collections::BTreeSet, ops::Range, time::Duration};

/// Measured on every release.
pub(super) const CORE: [&str; 10] = [
    "api-error-401",
    "approved-tool-fails",
    "auto-denied",
    "background-subagent",
    "clear",
    "escape-during-tool",
    "hook-dispatch",
    "permission-denied",
    "plain-turn",
    "question-answered",
];

/// A scenario that waits for longer has only its reference recordings.
const QUICK: Duration = Duration::from_secs(120);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Pass {
    /// The core scenarios and the list of events, on every release
    Core,
    /// The quick corpus on every twelfth release, and the newest
    Samples,
    /// The releases between two neighbours that differ in state, hooks or fields
    Narrowing,
}

impl Pass {
    /// The places of the cells that each line wants measured. Once none does, the pass is over.
    pub fn wanted(self, lines: &[Line]) -> Vec<Vec<usize>> {
        let differing: Vec<_> = lines.iter().filter(|_| self == Pass::Narrowing).map(Line::differing).collect();
        let boundaries = differing.iter().flatten().filter(|between| between.is_empty()).map(|it| it.end).collect();
        let wanted = |(number, line): (usize, &Line)| -> Vec<usize> {
            let (places, scenario) = (0..line.cells.len(), &line.row.scenario);
            let places: Vec<_> = match self {
                Pass::Core => places.filter(|_| CORE.contains(&scenario.name.as_str())).collect(),
                _ if scenario.waiting() > QUICK => Vec::new(),
                Pass::Samples => places.filter(|place| place % SPACING == 0 || line.is_an_end(*place)).collect(),
                Pass::Narrowing => differing[number].iter().filter_map(|it| line.split(it, &boundaries)).collect(),
            };
            places.into_iter().filter(|place| line.is_open(*place)).collect()
        };
        lines.iter().enumerate().map(wanted).collect()
    }
}

impl Line<'_> {
    fn is_open(&self, place: usize) -> bool {
        matches!(self.cells[place], Cell::Inferred(_) | Cell::NotCollected) && self.releases[place].undriven.is_none()
    }

    /// Nothing beyond it could give the cells beside it a second side.
    fn is_an_end(&self, place: usize) -> bool {
        let applies = |place: Option<usize>| self.cells.get(place?).filter(|cell| **cell != Cell::NotApplicable);
        applies(place.checked_sub(1)).and(applies(Some(place + 1))).is_none()
    }

    fn differing(&self) -> Vec<Range<usize>> {
        let (outcomes, neighbours) = (&self.row.outcomes, self.neighbours().into_iter());
        neighbours
            .filter(|(_, old, new)| !outcomes[*old].is_like(&outcomes[*new]))
            .map(|(between, ..)| between)
            .collect()
    }

    /// Most changes touch many scenarios, so a release beside a boundary that another has is tried first.
    fn split(&self, between: &Range<usize>, boundaries: &BTreeSet<usize>) -> Option<usize> {
        let open = || between.clone().filter(|place| self.is_open(*place));
        let likely = open().filter(|place| boundaries.contains(place) || boundaries.contains(&(place + 1)));
        let middle = |places: Vec<usize>| places.get(places.len() / 2).copied();
        middle(likely.collect()).or_else(|| middle(open().collect()))
    }
}
