//! The trace viewer: one file, with the report inside it as JSON.

mod timeline;

pub use timeline::Timeline;

use super::page::{assets, embed};
use super::section::{Detail, Section};
use super::{notes, summary, tally};
use crate::verdict::{Case, Report};
use anyhow::Result;
use askama::Template;
use serde::Serialize;

#[derive(Template)]
#[template(path = "viewer/page.html")]
struct Viewer {
    style: &'static str,
    script: &'static str,
    title: String,
    tally: Vec<String>,
    sections: Vec<Section>,
    data: String,
}

#[derive(Serialize)]
struct Data<'a> {
    /// Whether the subject is the reducer that timelines show anyway.
    reference: bool,
    graded: bool,
    versions: Vec<&'a semver::Version>,
    /// Most serious first.
    cases: Vec<Noted<'a>>,
}

#[derive(Serialize)]
struct Noted<'a> {
    run: &'a Case,
    notes: Vec<notes::Note>,
}

pub fn render(report: &Report) -> Result<String> {
    let mut cases: Vec<_> = report.cases.iter().map(|run| Noted { run, notes: notes::of(run) }).collect();
    cases.sort_by_key(|Noted { run, .. }| (run.seriousness(), &run.scenario));
    let versions = report.cases.chunk_by(|a, b| a.claude == b.claude).map(|cases| &cases[0].claude).collect();
    let data = Data { reference: report.subject == Report::REFERENCE, graded: report.is_graded(), versions, cases };
    let page = Viewer {
        style: assets!("page.css", "viewer/style.css"),
        script: assets!(
            "page.js",
            "viewer/data.js",
            "viewer/screen.js",
            "viewer/lanes.js",
            "viewer/matrix.js",
            "viewer/main.js"
        ),
        title: super::markdown::title(report),
        tally: tally::lines(report).into_iter().rev().collect(),
        sections: summary::sections(report, Detail { verbose: true, blind_spots: false }),
        data: embed(&data)?,
    };
    Ok(crate::base::text::printable(&page.render()?))
}
