//! The table of `probe status`.

use crate::base::{json, text};
use crate::supervisor::Row;
use serde_json::json;
use std::time::Duration;

const TITLES: [&str; 11] =
    ["SESSION", "STATE", "FOR", "WHY", "HOOKS", "CLAUDE", "DECIDED BY", "PROCESS", "PID", "LAST HOOK", "FOLDER"];

pub fn table(rows: &[Row]) -> String {
    let lines: Vec<_> = std::iter::once(TITLES.map(str::to_owned)).chain(rows.iter().map(cells)).collect();
    let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).max().unwrap_or_default();
    let widths: Vec<_> = (0..TITLES.len()).map(width).collect();
    let line = |cells: &[String; 11]| {
        let padded = cells.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  "));
        padded.collect::<String>().trim_end().to_owned() + "\n"
    };
    lines.iter().map(line).collect()
}

/// In its largest unit.
fn length(seconds: u64) -> String {
    let whole = humantime::format_duration(Duration::from_secs(seconds)).to_string();
    whole.split(' ').next().unwrap_or_default().to_owned()
}

fn cells(row: &Row) -> [String; 11] {
    let notes = row.cwd.iter().cloned().chain(row.problem.iter().map(|problem| format!("({problem})")));
    [
        Some(row.session.clone()),
        row.state.map(|state| state.to_string()),
        row.seconds_in_state.map(length),
        row.why.clone(),
        row.hooks_say.map(|state| state.to_string()),
        row.claude_says.map(|state| state.to_string()),
        row.decided_by.map(|decider| json::plain(&json!(decider))),
        Some(json::plain(&json!(row.process))),
        row.pid.map(|pid| pid.to_string()),
        row.seconds_since_hook.map(|seconds| length(seconds) + " ago"),
        Some(notes.collect::<Vec<_>>().join(" ")),
    ]
    .map(|cell| text::brief(cell.as_deref().unwrap_or("-"), 300))
}
