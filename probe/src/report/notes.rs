//! What there is to say about one case.

use super::summary::{NO_CHECKPOINT, UNSTABLE};
use super::{changes, misses, ranges, unsettled};
use crate::base::text;
use crate::verdict::{At, Case, Change, Finding, Grade, Skip};
use serde::Serialize;

#[derive(Serialize)]
pub struct Note {
    pub serious: bool,
    pub text: String,
    pub at: Option<At>,
    /// For drift: the event that changed, or an empty string.
    pub changed: Option<String>,
}

impl Note {
    fn new(serious: bool, text: impl Into<String>) -> Note {
        Note { serious, text: text.into(), at: None, changed: None }
    }

    fn at_step(serious: bool, step: usize, text: String) -> Note {
        Note { at: Some(At { step, hook: None }), ..Note::new(serious, format!("step {step}: {text}")) }
    }

    fn of_change(change: &Change) -> Note {
        let note = Note::new(change.grade() <= Grade::FieldRemoved, changes::line(change));
        Note { at: change.at, changed: Some(change.event.clone().unwrap_or_default()), ..note }
    }
}

/// Most serious first.
pub fn of(case: &Case) -> Vec<Note> {
    let judgement = &case.judgement;
    let missed = judgement.misses.iter().map(|miss| {
        let accepted = miss.accepted.as_ref().map(|why| format!("; accepted: {why}")).unwrap_or_default();
        Note::at_step(miss.fails(), miss.step, misses::cause(miss) + &accepted)
    });
    let (failing, tolerated): (Vec<_>, Vec<_>) = missed.partition(|note| note.serious);
    let found = case.findings.iter().flat_map(|finding| match finding {
        Finding::Missing => vec![Note::new(true, "there is no recording")],
        Finding::Stale => vec![Note::new(true, "the recording is stale")],
        Finding::Failure { failure, .. } => vec![Note::new(true, &failure.fault.message)],
        Finding::Unstable { .. } => vec![Note::new(true, UNSTABLE)],
        Finding::NoCheckpoint => vec![Note::new(true, NO_CHECKPOINT)],
        Finding::Drift { changes, .. } => changes.iter().map(Note::of_change).collect(),
    });
    let open = judgement.unsettled.first();
    let open = open.map(|it| Note::at_step(true, it.step, format!("{}: {}", unsettled::NEEDS, unsettled::why(case))));
    let excused = judgement.ambiguous.iter().filter(|spot| spot.shown.is_some());
    let excused = excused.map(|spot| Note::at_step(false, spot.step, format!("ambiguous: {}", misses::excuse(spot))));
    let inferred = text::some_of(case.inferred.iter().map(ToString::to_string), 4);
    let inferred = (!inferred.is_empty()).then(|| format!("on {inferred} it is {}", ranges::INFERRED));
    let asides = case.skipped.iter().map(skipped).chain(inferred).map(|text| Note::new(false, text));
    failing.into_iter().chain(found).chain(open).chain(tolerated).chain(excused).chain(asides).collect()
}

fn skipped(why: &Skip) -> String {
    match why {
        Skip::OnlyOn(range) => format!("the scenario is only for versions {range}"),
        Skip::NoScreen => "a headless session has no screen for the tracker to read".to_owned(),
        Skip::NothingOlder => "the older version has no recording to compare with".to_owned(),
        Skip::NotInHistory => "the history lacks one of the two releases".to_owned(),
    }
}
