//! When each change came. Finding that takes seconds, so it is kept beside the rows.

use super::cell::{Basis, Cell, Line};
use super::release::Release;
use crate::verdict::{Change, Grade, Kind, behaviour, drift};
use semver::Version;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dated {
    /// The first release that was measured with it.
    pub since: Version,
    /// The last before that, which was measured without it.
    pub before: Version,
    /// No release lies between the two.
    pub exact: bool,
    #[serde(flatten)]
    pub change: Change,
    pub scenarios: BTreeSet<String>,
}

/// The first and the last release on which an event, a field or `Event.field` was measured.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Seen {
    pub name: String,
    pub from: Version,
    pub to: Version,
}

/// How many cells are known in each way.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Coverage {
    pub measured: usize,
    pub inferred: usize,
    pub undriven: usize,
    pub not_applicable: usize,
    pub not_collected: usize,
}

#[derive(Debug, Default, PartialEq)]
pub struct Index {
    pub changes: Vec<Dated>,
    pub names: Vec<Seen>,
    pub coverage: Coverage,
}

impl Index {
    pub fn of(releases: &[Release], lines: &[Line]) -> Index {
        let mut causes: BTreeMap<_, Dated> = BTreeMap::new();
        for mut dated in in_binaries(releases).chain(lines.iter().flat_map(Line::changes)) {
            let Change { kind, event, field, example, .. } = dated.change.clone();
            let key = (dated.since.clone(), dated.before.clone(), kind.grade(), event, field, kind, example);
            causes.entry(key).and_modify(|known| known.scenarios.append(&mut dated.scenarios)).or_insert(dated);
        }
        let all: Vec<_> = causes.into_values().collect();
        let mut by_event: BTreeMap<_, Vec<_>> = BTreeMap::new();
        all.iter().for_each(|dated| by_event.entry(&dated.change.event).or_default().push(dated));
        let is_best = |dated: &&Dated| !by_event[&dated.change.event].iter().any(|other| other.dates_better(dated));
        let changes = all.iter().filter(is_best).cloned().collect();
        Index { changes, names: names(releases, lines), coverage: lines.iter().collect() }
    }
}

impl Dated {
    fn new(releases: &[Release], old: usize, new: usize, change: Change, scenario: Option<&String>) -> Dated {
        let (since, before) = (releases[new].claude.clone(), releases[old].claude.clone());
        let (change, scenarios) = (Change { at: None, ..change }, scenario.into_iter().cloned().collect());
        Dated { since, before, exact: old + 1 == new, change, scenarios }
    }

    /// Whether it is the same change as `wide`, between closer releases. Only a field or an event is common to
    /// scenarios; a state or a place in the order is each one's own.
    fn dates_better(&self, wide: &Dated) -> bool {
        let (this, other) = (&self.change, &wide.change);
        let same = match (&this.kind, &other.kind) {
            (Kind::EventNew, Kind::HookAdded) | (Kind::EventGone, Kind::HookRemoved) => true,
            _ => this.field.is_some() && (&this.field, &this.kind) == (&other.field, &other.kind),
        };
        let inside = wide.before <= self.before && self.since <= wide.since;
        let closer = (&wide.before, &wide.since) != (&self.before, &self.since);
        same && inside && closer && (this.grade() != Grade::Value || this.example == other.example)
    }
}

fn in_binaries(releases: &[Release]) -> impl Iterator<Item = Dated> {
    let asked = (0..).zip(releases).filter_map(|(place, release)| Some((place, release.events.as_ref()?)));
    asked.clone().zip(asked.skip(1)).flat_map(move |((old, was), (new, is))| {
        drift::of_events(was, is).map(move |change| Dated::new(releases, old, new, change, None))
    })
}

fn names(releases: &[Release], lines: &[Line]) -> Vec<Seen> {
    let mut seen: BTreeMap<String, (usize, usize)> = BTreeMap::new();
    let mut note = |name: String, first: usize, last: usize| {
        let (from, to) = seen.entry(name).or_insert((first, last));
        (*from, *to) = (first.min(*from), last.max(*to));
    };
    for (place, release) in releases.iter().enumerate() {
        release.events.iter().flatten().for_each(|event| note(event.clone(), place, place));
    }
    for line in lines {
        for (number, outcome) in line.row.outcomes.iter().enumerate() {
            let on: Vec<_> = (0..releases.len()).filter(|it| line.cells[*it] == Cell::Measured(number)).collect();
            if let (Some(recording), Some((first, last))) = (outcome.recording(), on.first().zip(on.last())) {
                behaviour::names_in(recording).into_iter().for_each(|name| note(name, *first, *last));
            }
        }
    }
    let version = |place: usize| releases[place].claude.clone();
    seen.into_iter().map(|(name, (from, to))| Seen { name, from: version(from), to: version(to) }).collect()
}

impl Line<'_> {
    /// From each measured recording to the next.
    pub fn changes(&self) -> Vec<Dated> {
        let measured = (0..self.cells.len()).filter(|place| matches!(self.cells[*place], Cell::Measured(_)));
        let recorded = measured.filter_map(|place| Some((place, self.outcome(place)?.recording()?)));
        let pairs = recorded.clone().zip(recorded.skip(1)).filter(|(old, new)| self.cells[old.0] != self.cells[new.0]);
        let dated = pairs.flat_map(|((old, was), (new, is))| {
            let date = move |change| Dated::new(self.releases, old, new, change, Some(&self.row.scenario.name));
            drift::changes(was, is).into_iter().map(date)
        });
        dated.collect()
    }
}

impl<'a, 'b: 'a> FromIterator<&'a Line<'b>> for Coverage {
    fn from_iter<T: IntoIterator<Item = &'a Line<'b>>>(lines: T) -> Coverage {
        let mut coverage = Coverage::default();
        for (basis, _) in lines.into_iter().flat_map(|line| (0..line.cells.len()).map(|place| line.basis(place))) {
            *match basis {
                Basis::Measured => &mut coverage.measured,
                Basis::Inferred => &mut coverage.inferred,
                Basis::Undriven => &mut coverage.undriven,
                Basis::NotApplicable => &mut coverage.not_applicable,
                Basis::NotCollected => &mut coverage.not_collected,
            } += 1;
        }
        coverage
    }
}
