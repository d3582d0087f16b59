//! The report as a terminal shows it.

use super::paint::{BOLD, CYAN, DIM, GREEN, RED, YELLOW, paint};
use super::section::{Detail, Tone};
use super::{notes, summary, tally};
use crate::base::text;
use crate::verdict::{Case, Grade, Report, Status};
use anstyle::Style;
use std::time::Duration;

pub fn render(report: &Report, detail: Detail) -> String {
    let mut lines = vec![paint(BOLD, &summary::headline(report))];
    for section in summary::sections(report, detail) {
        let style = match section.tone {
            Tone::Bad => RED.bold(),
            Tone::Doubt => YELLOW.bold(),
            Tone::Note => BOLD,
        };
        lines.push(paint(style, &section.title));
        for item in section.items {
            lines.push(format!("  {}", paint(Style::new(), &item.line)));
            let style = |line: &str| {
                if line.starts_with('-') {
                    RED
                } else if line.starts_with('+') {
                    GREEN
                } else {
                    Style::new()
                }
            };
            lines.extend(item.detail.lines().map(|line| format!("    {}", paint(style(line), line))));
        }
    }
    lines.extend(tally::lines(report));
    lines.join("\n") + "\n"
}

pub fn case_line(case: &Case) -> String {
    let style = match case.status {
        Status::Failed if case.grade == Some(Grade::Value) => Style::new(),
        Status::Failed if case.grade == Some(Grade::FieldAdded) => CYAN,
        Status::Failed => RED,
        Status::CouldNotTell => YELLOW,
        Status::Passed | Status::Written => GREEN,
        Status::Skipped => DIM,
    };
    let longest = case.runs.iter().map(|usage| usage.wall).max().unwrap_or(Duration::ZERO);
    let why = notes::of(case).into_iter().next().filter(|_| case.status <= Status::CouldNotTell);
    let why = why.map(|note| format!(": {}", text::brief(&note.text, 100))).unwrap_or_default();
    let grade = case.grade.filter(|_| case.has_drifted()).map(|grade| format!(" ({})", grade.word()));
    format!(
        "{} {:>5.1}s  {}",
        paint(style, &format!("{:>14}", case.status.word())),
        longest.as_secs_f64(),
        paint(Style::new(), &(summary::name(case) + &grade.unwrap_or_default() + &why))
    )
}
