//! What one subject made of one recording.

use super::change::{Change, Kind};
use super::diagnosis::{Class, Diagnosis};
use crate::tracker::Doubt;
use hookstate::recording::{Checkpoint, Line, Recording};
use hookstate::{Outcome, Points, State, Twin};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Judgement {
    /// The subject's word at each checkpoint.
    pub words: Vec<String>,
    /// The wrong checkpoints, and the blind ones.
    pub misses: Vec<Diagnosis>,
    /// Also those where the subject is right.
    pub blind_spots: Vec<Spot>,
    /// The ambiguous checkpoints, and the marked ones.
    pub ambiguous: Vec<Spot>,
    /// The misses in replay that only a live run can confirm.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unsettled: Vec<Unsettled>,
    /// What replay saw the subject rely on, and could not reproduce.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub doubts: BTreeSet<Doubt>,
    #[serde(skip)]
    pub printed: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Unsettled {
    pub step: usize,
    pub truth: State,
    pub shown: String,
    pub rests_on: BTreeSet<Doubt>,
}

/// A checkpoint where hooks are not enough.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Spot {
    pub step: usize,
    pub truth: State,
    /// The action that led to a blind spot, or the reason of an ambiguous mark.
    pub note: String,
    /// The subject's word, when the checkpoint is scored as ambiguous.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shown: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub twin: Option<Twin>,
}

impl Spot {
    fn new(checkpoint: &Checkpoint, note: String) -> Spot {
        Spot { step: checkpoint.step, truth: checkpoint.state, note, shown: None, twin: None }
    }

    pub fn ambiguous(checkpoint: &Checkpoint, shown: Option<&str>, twin: Option<&Twin>) -> Spot {
        let why = checkpoint.ambiguous.as_ref().map(|mark| mark.why.clone());
        Spot { shown: shown.map(str::to_owned), twin: twin.cloned(), ..Spot::new(checkpoint, why.unwrap_or_default()) }
    }

    pub fn blind(recording: &Recording, points: &Points) -> Vec<Spot> {
        let (mut cause, mut spots) = (String::new(), Vec::new());
        for line in &recording.lines {
            match line {
                Line::Action(action) if action.envelope.is_none() => {
                    cause = format!("{} {}", action.action, action.detail).trim().to_owned()
                }
                Line::Checkpoint(checkpoint) if points.of(checkpoint).blind => {
                    spots.push(Spot::new(checkpoint, cause.clone()));
                }
                _ => {}
            }
        }
        spots
    }
}

impl Judgement {
    /// For a step that the recording has.
    pub fn outcome_at(&self, step: usize) -> Outcome {
        match self.misses.iter().find(|miss| miss.step == step) {
            Some(miss) if miss.class == Class::Blind => Outcome::Blind,
            Some(_) => Outcome::Wrong,
            None if self.excused().any(|(excused, ..)| excused == step) => Outcome::Ambiguous,
            None => Outcome::Right,
        }
    }

    /// The step, true state and outcome of each miss that does not count against the subject.
    pub fn excused(&self) -> impl Iterator<Item = (usize, State, Outcome)> {
        let blind = self.misses.iter().filter(|miss| miss.class == Class::Blind);
        let ambiguous = self.ambiguous.iter().filter(|spot| spot.shown.is_some());
        let blind = blind.map(|miss| (miss.step, miss.truth, Outcome::Blind));
        blind.chain(ambiguous.map(|spot| (spot.step, spot.truth, Outcome::Ambiguous)))
    }

    /// The checkpoints that were right in `earlier`, a judgement of `recording`, and that hooks no longer decide.
    pub fn losses_since(&self, earlier: &Judgement, recording: &Recording) -> Vec<Change> {
        let was_right =
            |step| recording.checkpoints().any(|old| old.step == step) && earlier.outcome_at(step) == Outcome::Right;
        let lost = self.excused().filter(|(step, ..)| was_right(*step));
        let mut first = BTreeMap::new();
        lost.for_each(|(step, truth, now)| _ = first.entry(Kind::Lost { truth, now }).or_insert(step));
        first.into_iter().map(|(kind, step)| Change::new(kind, None).at_step(step)).collect()
    }

    /// Leaves only the misses that are new since `version`, where `earlier` was made.
    pub fn excuse_those_in(&mut self, earlier: &Judgement, version: &semver::Version) {
        for miss in self.misses.iter_mut().filter(|miss| miss.fails()) {
            let mut missed = earlier
                .misses
                .iter()
                .map(|old| (old.step, old.truth))
                .chain(earlier.excused().map(|(step, truth, _)| (step, truth)));
            let old = missed.any(|old| old == (miss.step, miss.truth));
            miss.accepted = old.then(|| format!("already wrong on {version}, so no drift"));
        }
    }
}
