//! Holds a subject to a recording, and says why each miss happened.

use super::notifications::Notifications;
use super::subject::{self, Subject};
use crate::{claude::events, store::version_of, tracker::Accepted};
use anyhow::{Context, Result};
use hookstate::Envelope;
use hookstate::State;
use hookstate::recording::{Checkpoint, Line, Recording};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::{BTreeMap, btree_map::Entry};
use std::sync::OnceLock;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Judgement {
    /// The subject's word at each checkpoint.
    pub words: Vec<String>,
    pub misses: Vec<Miss>,
    pub blind_spots: Vec<Spot>,
    pub ambiguous: Vec<Spot>,
    #[serde(skip)]
    pub printed: Option<String>,
}

/// A checkpoint where hooks are not enough.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Spot {
    pub step: usize,
    pub truth: State,
    /// The action that led to a blind spot, or the reason of an ambiguous mark.
    pub note: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Class {
    /// Hooks were enough.
    Bug,
    /// A timer's Notification would put it right.
    Late,
    /// No hook came.
    Blind,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Miss {
    pub class: Class,
    pub step: usize,
    pub truth: State,
    pub shown: String,
    /// The last hooks, with what each was about.
    pub last_hooks: Vec<String>,
    /// The event that should have decided the state, and those after it.
    pub cause: Vec<String>,
    /// Those of `cause` that no handler takes.
    pub unsubscribed: Vec<String>,
    /// The reason, when the tracker file accepts this miss.
    pub accepted: Option<String>,
}

impl Miss {
    pub fn fails(&self) -> bool {
        self.class != Class::Blind && self.accepted.is_none()
    }
}

impl Judgement {
    /// Leaves only the misses that are new since `version`, where `earlier` was made.
    pub fn excuse_those_in(&mut self, earlier: &Judgement, version: &semver::Version) {
        for miss in self.misses.iter_mut().filter(|miss| miss.fails()) {
            let old = earlier.misses.iter().any(|old| (old.step, old.truth) == (miss.step, miss.truth));
            miss.accepted = old.then(|| format!("already wrong on {version}, so no drift"));
        }
    }
}

pub struct Judge {
    pub subject: Subject,
    notifications: OnceLock<Notifications>,
}

fn accepts(entry: &Accepted, recording: &Recording, miss: &Miss) -> bool {
    miss.class != Class::Blind
        && entry.covers(&recording.header.scenario, &version_of(recording))
        && entry.step.is_none_or(|step| step == miss.step)
        && entry.state.is_none_or(|state| state.0 == miss.truth)
        && entry.after.as_ref().is_none_or(|event| miss.cause.first() == Some(event))
}

fn checkpoints(recording: &Recording) -> impl Iterator<Item = (usize, &Checkpoint)> {
    recording.lines.iter().enumerate().filter_map(|(index, line)| {
        if let Line::Checkpoint(checkpoint) = line { Some((index, checkpoint)) } else { None }
    })
}

impl Judge {
    pub fn new(subject: Subject) -> Self {
        Judge { subject, notifications: OnceLock::new() }
    }

    /// `live` holds the words that an installed tracker showed; otherwise every allowed order is replayed.
    pub fn judge(&self, recording: &Recording, live: Option<Vec<String>>) -> Result<Judgement> {
        let header = &recording.header;
        self.examine(recording, live)
            .with_context(|| format!("{}, in {} on {}", self.subject.name(), header.scenario, header.claude))
    }

    fn examine(&self, recording: &Recording, mut live: Option<Vec<String>>) -> Result<Judgement> {
        let (blind, is_live) = (recording.blind_spots(), live.is_some());
        let (mut judgement, mut misses) = (spots(recording, &blind), BTreeMap::new());
        for (number, lines) in recording.orders().take(if is_live { 1 } else { usize::MAX }).enumerate() {
            let mut order = recording.clone();
            order.lines = lines.into_iter().cloned().collect();
            let replayed = live.take().map_or_else(
                || self.subject.replay(&order),
                |words| Ok(crate::tracker::Replayed { words, printed: None }),
            )?;
            let mut previous: Option<Miss> = None;
            for (((index, checkpoint), word), blind) in checkpoints(&order).zip(&replayed.words).zip(&blind) {
                if self.is_right(word, checkpoint)? {
                    previous = None;
                } else if let Entry::Vacant(first) = misses.entry(index) {
                    let mut miss = self.explain(&order, index, checkpoint, word, *blind)?;
                    // Still wrong in the same way, so for the same reason.
                    if let Some(same) = previous.filter(|old| {
                        !blind && old.class != Class::Blind && (old.truth, &old.shown) == (miss.truth, word)
                    }) {
                        (miss.cause, miss.unsubscribed) = (same.cause, same.unsubscribed);
                    }
                    miss.accepted = self
                        .subject
                        .accepted()
                        .iter()
                        .find(|entry| accepts(entry, recording, &miss))
                        .map(|entry| entry.why.clone());
                    previous = Some(first.insert(miss).clone());
                }
            }
            if number == 0 {
                (judgement.words, judgement.printed) = (replayed.words, replayed.printed);
            }
        }
        judgement.misses = misses.into_values().collect();
        // Claude hides a hook's errors, and a crash must not pass for a miss.
        if is_live && judgement.misses.iter().any(Miss::fails) {
            judgement.printed = self.subject.replay(recording)?.printed;
        }
        Ok(judgement)
    }

    fn is_right(&self, word: &str, checkpoint: &Checkpoint) -> Result<bool> {
        Ok(self.subject.meaning(word)?.into_iter().any(|state| checkpoint.accepts(state)))
    }

    fn explain(
        &self,
        recording: &Recording,
        index: usize,
        checkpoint: &Checkpoint,
        word: &str,
        blind: bool,
    ) -> Result<Miss> {
        let hooks: Vec<_> = recording.lines[..index].iter().filter_map(Line::hook).collect();
        let deciding = if blind { &[] } else { &hooks[deciding_hook(recording, index, hooks.len())..] };
        let names = |wanted: &dyn Fn(&Value) -> bool| {
            deciding.iter().filter(|hook| wanted(hook)).map(|hook| Envelope::new(hook).event().to_owned()).fold(
                Vec::new(),
                |mut names, name| {
                    names.extend((!names.contains(&name)).then_some(name));
                    names
                },
            )
        };
        Ok(Miss {
            class: if blind {
                Class::Blind
            } else if self.is_late(recording, index, checkpoint)? {
                Class::Late
            } else {
                Class::Bug
            },
            step: checkpoint.step,
            truth: checkpoint.state,
            shown: word.to_owned(),
            last_hooks: hooks[hooks.len().saturating_sub(4)..].iter().map(|hook| events::label(hook)).collect(),
            unsubscribed: names(&|hook| !self.subject.subscribes_to(hook)),
            accepted: None,
            cause: names(&|_| true),
        })
    }

    fn is_late(&self, recording: &Recording, index: usize, checkpoint: &Checkpoint) -> Result<bool> {
        let notifications = self.notifications.get_or_init(|| {
            let mut notifications = Notifications::default();
            hookstate::corpus::recordings().for_each(|recording| notifications.learn(&recording));
            notifications
        });
        let heard = |extended: &Recording| extended.hooks().last().is_some_and(|hook| self.subject.subscribes_to(hook));
        let Some(extended) = notifications.left_alone(recording, index).filter(heard) else { return Ok(false) };
        self.subject.replay(&extended)?.words.last().map_or(Ok(false), |word| self.is_right(word, checkpoint))
    }
}

/// Where the reference reducer last changed its state since the previous
/// checkpoint with hooks, or else the first hook since then.
fn deciding_hook(recording: &Recording, index: usize, hooks: usize) -> usize {
    let backwards = recording.lines[..index].iter().rev().skip_while(|line| !matches!(line, Line::Hook(_)));
    let stretch = backwards
        .take_while(|line| !matches!(line, Line::Checkpoint(_)))
        .filter(|line| matches!(line, Line::Hook(_)))
        .count();
    let states = subject::reference(recording);
    (hooks - stretch..hooks).rfind(|&hook| hook > 0 && states[hook] != states[hook - 1]).unwrap_or(hooks - stretch)
}

fn spots(recording: &Recording, blind: &[bool]) -> Judgement {
    let mut judgement = Judgement::default();
    for ((index, checkpoint), blind) in checkpoints(recording).zip(blind) {
        let spot = |note| Spot { step: checkpoint.step, truth: checkpoint.state, note };
        judgement.ambiguous.extend(checkpoint.ambiguous.iter().map(|mark| spot(mark.why.clone())));
        if *blind {
            let action = recording.lines[..index]
                .iter()
                .rev()
                .find_map(|line| if let Line::Action(action) = line { Some(action) } else { None });
            judgement.blind_spots.push(spot(
                action
                    .map(|action| format!("{} {}", action.action, action.detail).trim().to_owned())
                    .unwrap_or_default(),
            ));
        }
    }
    judgement
}
