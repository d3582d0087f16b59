//! The report as a terminal shows it. The output stream drops the colours where they are not wanted.

pub use super::summary::Detail;
use super::summary::{self, Tone};
use crate::base::text;
use crate::verdict::{Case, Report, Status, drift, reference};
use anstyle::{AnsiColor, Style};
use hookstate::recording::{Line, Recording};
use std::time::Duration;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const RED: Style = AnsiColor::Red.on_default();
const YELLOW: Style = AnsiColor::Yellow.on_default();
const GREEN: Style = AnsiColor::Green.on_default();

/// Text from scenarios, screens and trackers may not steer the terminal.
fn paint(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", text::brief(text, usize::MAX))
}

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
    lines.extend(summary::tally(report));
    lines.join("\n") + "\n"
}

pub fn case_line(case: &Case) -> String {
    let style = match case.status {
        Status::Failed => RED,
        Status::CouldNotTell => YELLOW,
        Status::Passed | Status::Written => GREEN,
        Status::Skipped => DIM,
    };
    let longest = case.runs.iter().map(|usage| usage.wall).max().unwrap_or(Duration::ZERO);
    let why = summary::notes(case).into_iter().next().filter(|_| case.status <= Status::CouldNotTell);
    let why = why.map(|note| format!(": {}", text::brief(&note.text, 100))).unwrap_or_default();
    format!(
        "{} {:>5.1}s  {}",
        paint(style, &format!("{:>14}", case.status.word())),
        longest.as_secs_f64(),
        paint(Style::new(), &(summary::name(case) + &why))
    )
}

/// `probe show`.
pub fn timeline(recording: &Recording) -> String {
    let header = &recording.header;
    let mut lines = vec![
        paint(BOLD, &format!("{} on Claude Code {}", header.scenario, header.claude)),
        paint(DIM, &format!("{:56}reducer", "")),
    ];
    let (mut states, mut blind, mut shown) =
        (reference(recording).into_iter(), recording.blind_spots().into_iter(), None);
    for line in &recording.lines {
        let outline = drift::outline(line);
        lines.push(match line {
            Line::Action(_) => paint(DIM, &outline),
            Line::Hook(_) => {
                shown = states.next();
                paint(Style::new(), &format!("{outline:56}{}", shown.map_or("", |state| state.as_str())))
            }
            Line::Checkpoint(checkpoint) => {
                let (style, note) = match (blind.next(), shown) {
                    (Some(true), _) => (YELLOW, "blind spot"),
                    (_, Some(state)) if state == checkpoint.state => (GREEN, "right"),
                    (_, Some(state)) if checkpoint.accepts(state) => (YELLOW, "ambiguous"),
                    _ => (RED, "WRONG"),
                };
                paint(
                    style,
                    &format!("{outline:56}{note}{}", if checkpoint.concurrent { ", after a race" } else { "" }),
                )
            }
        });
    }
    lines.join("\n") + "\n"
}
