//! Holds a reducer that is a Rust closure to a recording.

use crate::judge::{Judge, Outcome};
use crate::recording::{Line, Recording};
use crate::{State, envelope::Envelope};
use serde_json::Value;
use std::{collections::BTreeMap, fmt};

/// A checkpoint where a reducer showed the wrong state, and nothing excuses it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Miss {
    /// The scenario's name.
    pub scenario: String,
    /// The Claude Code version.
    pub claude: String,
    /// The scenario's step, counted from 1.
    pub step: usize,
    /// The true state.
    pub truth: State,
    /// The reducer's state.
    pub shown: State,
    /// The events since the previous checkpoint, in the order that went wrong.
    pub after: Vec<String>,
}

impl Recording {
    /// As [`Judge::check`], by a judge that knows of no twin.
    pub fn check<R: Default>(&self, apply: impl FnMut(&mut R, &Value) -> State) -> Vec<Miss> {
        Judge::default().check(self, apply)
    }
}

impl Judge {
    /// Where a reducer, started from its default, is [wrong](Outcome::Wrong) in
    /// any of a recording's [`orders`](Recording::orders). A checkpoint is reported once.
    pub fn check<R: Default>(
        &self,
        recording: &Recording,
        mut apply: impl FnMut(&mut R, &Value) -> State,
    ) -> Vec<Miss> {
        let (points, mut misses) = (self.points(recording), BTreeMap::new());
        for order in recording.orders() {
            let (mut reducer, mut shown, mut after) = (R::default(), None, Vec::new());
            for line in order {
                match line {
                    Line::Action(_) => {}
                    Line::Hook(hook) => {
                        shown = Some(apply(&mut reducer, hook));
                        after.push(Envelope(hook).event().to_owned());
                    }
                    Line::Checkpoint(checkpoint) => {
                        let after = std::mem::take(&mut after);
                        let point = points.of(checkpoint);
                        if let Some(shown) = shown.filter(|shown| point.outcome(&[*shown]) == Outcome::Wrong) {
                            let (scenario, claude) =
                                (recording.header.scenario.clone(), recording.header.claude.clone());
                            let (step, truth) = (checkpoint.step, checkpoint.state);
                            misses.entry(point.number).or_insert(Miss { scenario, claude, step, truth, shown, after });
                        }
                    }
                }
            }
        }
        misses.into_values().collect()
    }
}

impl fmt::Display for Miss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Miss { scenario, claude, step, truth, shown, after } = self;
        let after = if after.is_empty() { "no new hook".to_owned() } else { after.join(", ") };
        write!(f, "{scenario} on {claude}, step {step}: shows {shown} while Claude is {truth}, after {after}")
    }
}
