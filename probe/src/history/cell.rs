//! What is known of a scenario on each release, and how it is known.

use super::{release::Release, row::Outcome, row::Row};
use crate::{claude::events, scenario::Versions, store::Past};
use semver::Version;
use serde::Serialize;
use std::ops::Range;

/// The most releases from one measured cell to the next, for those between them to be inferred.
pub(super) const SPACING: usize = 12;

/// A number is a place in the row's outcomes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell {
    Measured(usize),
    /// The measured cells on both sides are alike. The outcome is the older one's.
    Inferred(usize),
    NotApplicable,
    NotCollected,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Basis {
    Measured,
    Inferred,
    Undriven,
    NotApplicable,
    NotCollected,
}

/// Adjacent releases that are known in the same way.
#[derive(Serialize)]
pub struct Stretch<'a> {
    pub from: &'a Version,
    pub to: &'a Version,
    pub basis: Basis,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<&'a str>,
}

impl Cell {
    pub fn outcome(self) -> Option<usize> {
        if let Cell::Measured(number) | Cell::Inferred(number) = self { Some(number) } else { None }
    }
}

/// A row, laid along the releases.
pub struct Line<'a> {
    pub row: &'a Row,
    pub releases: &'a [Release],
    pub cells: Vec<Cell>,
}

impl Row {
    pub fn along<'a>(&'a self, releases: &'a [Release]) -> Line<'a> {
        let cell = |release: &Release| match self.measured.get(&release.claude) {
            Some(number) => Cell::Measured(*number),
            None if Versions::admit(&self.scenario.versions, &release.claude) => Cell::NotCollected,
            None => Cell::NotApplicable,
        };
        let mut line = Line { row: self, releases, cells: releases.iter().map(cell).collect() };
        for (between, old, new) in line.neighbours() {
            let near = (1..SPACING).contains(&between.len());
            if near && self.outcomes[old].recording().is_some() && self.outcomes[old].is_like(&self.outcomes[new]) {
                line.cells[between].fill(Cell::Inferred(old));
            }
        }
        line
    }
}

impl<'a> Line<'a> {
    /// The cells between each measured one and the next, where the scenario applies to all, and the two outcomes.
    pub(super) fn neighbours(&self) -> Vec<(Range<usize>, usize, usize)> {
        let is_fixed = |(_, cell): &(usize, Cell)| matches!(cell, Cell::Measured(_) | Cell::NotApplicable);
        let fixed: Vec<_> = self.cells.iter().copied().enumerate().filter(is_fixed).collect();
        let pair = |pair: &[(usize, Cell)]| match *pair {
            [(low, Cell::Measured(old)), (high, Cell::Measured(new))] => Some((low + 1..high, old, new)),
            _ => None,
        };
        fixed.windows(2).filter_map(pair).collect()
    }

    pub fn outcome(&self, place: usize) -> Option<&'a Outcome> {
        self.cells[place].outcome().map(|number| &self.row.outcomes[number])
    }

    /// And why it could not be driven.
    pub fn basis(&self, place: usize) -> (Basis, Option<&'a str>) {
        match (self.cells[place], self.outcome(place), &self.releases[place].undriven) {
            (Cell::NotApplicable, ..) => (Basis::NotApplicable, None),
            (_, Some(Outcome::Undriven(why)), _) | (_, _, Some(why)) => (Basis::Undriven, Some(why)),
            (Cell::Measured(_), ..) => (Basis::Measured, None),
            (Cell::Inferred(_), ..) => (Basis::Inferred, None),
            (Cell::NotCollected, ..) => (Basis::NotCollected, None),
        }
    }

    pub fn stretches(&self) -> Vec<Stretch<'a>> {
        let places: Vec<_> = (0..self.cells.len()).collect();
        let stretch = |places: &[usize]| {
            let (basis, why) = self.basis(places[0]);
            let (from, to) = (&self.releases[places[0]].claude, &self.releases[places[places.len() - 1]].claude);
            Stretch { from, to, basis, why }
        };
        places.chunk_by(|a, b| self.basis(*a) == self.basis(*b)).map(stretch).collect()
    }

    /// The recording of a cell that is measured or inferred.
    pub fn past(&self, version: &Version) -> Option<Past> {
        let place = self.releases.binary_search_by(|release| release.claude.cmp(version)).ok()?;
        let release = &self.releases[place];
        Some(Past {
            recording: self.outcome(place)?.recording()?.clone(),
            claude: release.claude.clone(),
            events: events::to_register(release.events.as_ref()?, &self.row.scenario.setup),
            inferred: matches!(self.cells[place], Cell::Inferred(_)),
        })
    }

    /// What a run on `version` is compared with: its own cell, or the nearest older one that has a recording.
    pub fn baseline(&self, version: &Version) -> Option<Past> {
        self.releases.iter().rev().filter(|it| it.claude <= *version).find_map(|it| self.past(&it.claude))
    }
}
