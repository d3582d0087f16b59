//! The history as one page: scenarios against releases, where a cell opens its recording.

use super::page::{assets, embed};
use super::{changes, history};
use crate::history::{Basis, Dated, Line, Outcome, Release};
use crate::verdict::{Grade, drift};
use anyhow::Result;
use askama::Template;
use serde::Serialize;
use std::collections::{BTreeMap, HashMap};

#[derive(Template)]
#[template(path = "grid/page.html")]
struct Grid {
    style: &'static str,
    script: &'static str,
    coverage: String,
    data: String,
}

#[derive(Serialize)]
struct Data<'a> {
    releases: Vec<&'a semver::Version>,
    bases: BTreeMap<Basis, &'static str>,
    rows: Vec<Row<'a>>,
    /// Every distinct line of a recording, as a person reads it and as it is written.
    lines: Vec<(String, String)>,
}

#[derive(Serialize)]
struct Row<'a> {
    name: &'a str,
    description: &'a str,
    /// Each is places in `lines`.
    outcomes: Vec<Vec<usize>>,
    /// How many adjacent cells are the same, and what they are.
    cells: Vec<(usize, Cell<'a>)>,
    /// By the first release that was measured with them.
    changes: BTreeMap<String, Changed>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
struct Cell<'a> {
    basis: Basis,
    why: Option<&'a str>,
    outcome: Option<usize>,
}

#[derive(Serialize)]
struct Changed {
    before: String,
    grade: Grade,
    lines: Vec<String>,
}

pub fn render(releases: &[Release], lines: &[Line]) -> Result<String> {
    let (mut pool, mut known) = (Vec::new(), HashMap::new());
    let mut pooled = |outcome: &Outcome| {
        let lines = outcome.recording().into_iter().flat_map(|recording| &recording.lines);
        let place = |line: &hookstate::recording::Line| {
            *known.entry(line.to_string()).or_insert_with_key(|written| {
                pool.push((drift::outline(line), written.clone()));
                pool.len() - 1
            })
        };
        lines.map(place).collect()
    };
    let mut rows: Vec<_> = lines.iter().map(|line| row(line, &mut pooled)).collect();
    rows.sort_by_key(|row| row.name);
    let bases = [Basis::Measured, Basis::Inferred, Basis::Undriven, Basis::NotApplicable, Basis::NotCollected];
    let data = Data {
        releases: releases.iter().map(|release| &release.claude).collect(),
        bases: bases.map(|basis| (basis, history::basis(basis))).into(),
        rows,
        lines: pool,
    };
    let (style, script) = (assets!("page.css", "grid/style.css"), assets!("page.js", "grid/main.js"));
    Ok(Grid { style, script, coverage: history::coverage(releases, &lines.iter().collect()), data: embed(&data)? }
        .render()?)
}

fn row<'a>(line: &Line<'a>, pooled: impl FnMut(&Outcome) -> Vec<usize>) -> Row<'a> {
    let cell = |place| {
        let (basis, why) = line.basis(place);
        Cell { basis, why, outcome: line.cells[place].outcome() }
    };
    let (cells, dated): (Vec<_>, _) = ((0..line.cells.len()).map(cell).collect(), line.changes());
    let changed = |together: &[Dated]| {
        let (first, lines) = (&together[0], together.iter().map(|dated| changes::line(&dated.change)).collect());
        (first.since.to_string(), Changed { before: first.before.to_string(), grade: first.change.grade(), lines })
    };
    Row {
        name: &line.row.scenario.name,
        description: &line.row.scenario.description,
        outcomes: line.row.outcomes.iter().map(pooled).collect(),
        cells: cells.chunk_by(PartialEq::eq).map(|same| (same.len(), same[0])).collect(),
        changes: dated.chunk_by(|a, b| a.since == b.since).map(changed).collect(),
    }
}
