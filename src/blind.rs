//! Where the true state changed and no hook said so.

use crate::State;
use crate::recording::{Line, Recording};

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
                Line::Action(action) if action.envelope.is_some() => since,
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
}
