//! `probe show`: a recording as a timeline.

use super::paint::{BOLD, DIM, GREEN, RED, YELLOW, paint};
use super::{misses, tally};
use crate::verdict::{Judgement, Report, Score, drift, reference};
use anstyle::Style;
use hookstate::Outcome;
use hookstate::recording::{Checkpoint, Line, Recording};

/// `judgement` is that of the reference reducer.
pub fn render(recording: &Recording, inferred: bool, judgement: &Judgement) -> String {
    let header = &recording.header;
    let mut lines = vec![
        paint(BOLD, &format!("{} on Claude Code {}", header.scenario, header.claude)),
        paint(DIM, &format!("{:56}reducer", "")),
    ];
    lines.splice(1..1, inferred.then(|| paint(YELLOW, &format!("This is {}", super::ranges::INFERRED))));
    let mut states = reference(recording.hooks()).into_iter();
    for line in &recording.lines {
        let outline = drift::outline(line);
        match line {
            Line::Action(_) => lines.push(paint(DIM, &outline)),
            Line::Hook(_) => {
                lines.push(paint(
                    Style::new(),
                    &format!("{outline:55} {}", states.next().map_or("", |state| state.as_str())),
                ));
            }
            Line::Checkpoint(checkpoint) => lines.extend(point(&outline, checkpoint, judgement)),
        }
    }
    lines.push(tally::score(Report::REFERENCE, Score::of([judgement]), &[]));
    lines.join("\n") + "\n"
}

fn point(outline: &str, checkpoint: &Checkpoint, judgement: &Judgement) -> Vec<String> {
    let (style, outcome) = match judgement.outcome_at(checkpoint.step) {
        Outcome::Right if judgement.blind_spots.iter().any(|spot| spot.step == checkpoint.step) => {
            (GREEN, "right, in a blind spot")
        }
        Outcome::Right => (GREEN, "right"),
        Outcome::Blind => (YELLOW, "blind spot"),
        Outcome::Ambiguous => (YELLOW, "ambiguous"),
        _ => (RED, "WRONG"),
    };
    let race = if checkpoint.concurrent { ", after a race" } else { "" };
    let measured =
        checkpoint.measured.iter().map(|(what, so)| format!("measured: {what}: {}", if *so { "yes" } else { "no" }));
    let excused = judgement.ambiguous.iter().filter(|spot| spot.step == checkpoint.step).map(misses::excuse);
    let notes = measured.chain(excused).map(|note| paint(style, &format!("  {note}")));
    [paint(style, &format!("{outline:55} {outcome}{race}"))].into_iter().chain(notes).collect()
}
