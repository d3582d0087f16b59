use crate::recording::{Line, Recording};
use crate::{State, envelope::Envelope};
use serde_json::Value;
use std::collections::BTreeMap;
use std::fmt;

/// A checkpoint where a reducer showed the wrong state, though hooks were enough.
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

/// What became of the true state since the last hook.
#[derive(Clone, Copy, PartialEq)]
enum Since {
    Hook,
    Stayed(State),
    Silent,
}

impl Since {
    fn seeing(self, state: &State) -> Since {
        if self == Since::Hook || self == Since::Stayed(*state) { Since::Stayed(*state) } else { Since::Silent }
    }
}

impl Recording {
    /// For each checkpoint, whether it is a blind spot: no hook came since the
    /// true state became what it is.
    pub fn blind_spots(&self) -> Vec<bool> {
        let (mut since, mut blind) = (Since::Silent, Vec::new());
        for line in &self.lines {
            since = match line {
                Line::Hook(_) => Since::Hook,
                // Nothing says what the action met, so it may have changed the state.
                Line::Action(action) if action.rested.is_empty() && since == Since::Hook => Since::Silent,
                Line::Action(action) => action.rested.iter().fold(since, Since::seeing),
                Line::Checkpoint(checkpoint) => {
                    let since = checkpoint.rested.iter().chain([&checkpoint.state]).fold(since, Since::seeing);
                    blind.push(since == Since::Silent);
                    since
                }
            };
        }
        blind
    }

    /// Where a reducer, started from its default, is wrong in any of
    /// [`orders`](Self::orders). A checkpoint is reported once.
    pub fn check<R: Default>(&self, mut apply: impl FnMut(&mut R, &Value) -> State) -> Vec<Miss> {
        let blind = self.blind_spots();
        let mut misses = BTreeMap::new();
        for order in self.orders() {
            let (mut reducer, mut shown, mut after, mut index) = (R::default(), None, Vec::new(), 0);
            for line in order {
                match line {
                    Line::Action(_) => {}
                    Line::Hook(hook) => {
                        shown = Some(apply(&mut reducer, hook));
                        after.push(Envelope(hook).event().to_owned());
                    }
                    Line::Checkpoint(checkpoint) => {
                        let after = std::mem::take(&mut after);
                        if let Some(shown) = shown.filter(|shown| !blind[index] && !checkpoint.accepts(*shown)) {
                            let (scenario, claude) = (self.header.scenario.clone(), self.header.claude.clone());
                            let (step, truth) = (checkpoint.step, checkpoint.state);
                            misses.entry(index).or_insert(Miss { scenario, claude, step, truth, shown, after });
                        }
                        index += 1;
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
