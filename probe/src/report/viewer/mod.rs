//! The trace viewer: one file, with the report inside it as JSON.

mod timeline;

pub use timeline::Timeline;

use super::section::{Detail, Section};
use super::{summary, tally};
use crate::verdict::{Case, Report};
use anyhow::Result;
use askama::Template;
use serde::Serialize;

#[derive(Template)]
#[template(path = "viewer.html")]
struct Viewer {
    style: &'static str,
    script: &'static str,
    title: String,
    tally: String,
    sections: Vec<Section>,
    /// JSON, which the template escapes like any other text.
    cases: String,
}

#[derive(Serialize)]
struct Data<'a> {
    /// Whether the subject is the reducer that timelines show anyway.
    reference: bool,
    cases: &'a [Case],
    notes: Vec<Vec<summary::Note>>,
}

pub fn render(report: &Report) -> Result<String> {
    let sections = summary::sections(report, Detail { verbose: true, blind_spots: false });
    let notes = report.cases.iter().map(summary::notes).collect();
    let cases =
        serde_json::to_string(&Data { reference: report.subject == Report::REFERENCE, cases: &report.cases, notes })?;
    let (style, script) = (include_str!("../../../templates/viewer.css"), include_str!("../../../templates/viewer.js"));
    Ok(Viewer {
        style,
        script,
        title: super::markdown::title(report),
        tally: tally::lines(report).into_iter().rev().collect::<Vec<_>>().join(" · "),
        sections,
        cases,
    }
    .render()?)
}
