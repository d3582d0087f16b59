//! The trace viewer: one file, with the report inside it as JSON.

use super::summary::{self, Detail};
use crate::verdict::Report;
use anyhow::Result;
use askama::Template;
use serde_json::json;

#[derive(Template)]
#[template(path = "viewer.html")]
struct Viewer {
    title: String,
    tally: Vec<String>,
    sections: Vec<summary::Section>,
    /// JSON, which the template escapes like any other text.
    cases: String,
}

pub fn render(report: &Report) -> Result<String> {
    let sections = summary::sections(report, Detail { verbose: true, blind_spots: false });
    let cases = format!(r#"{{"subject":{},"cases":{}}}"#, json!(report.subject), serde_json::to_string(&report.cases)?);
    Ok(Viewer { title: super::markdown::title(report), tally: summary::tally(report), sections, cases }.render()?)
}
