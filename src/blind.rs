//! Where the true state changed and no hook said so.

use crate::recording::{Line, Recording};
use crate::{State, envelope::Envelope};

/// What became of the true state since the last hook.
#[derive(Clone, Copy, PartialEq)]
enum Since {
    /// `ends` once the `SessionEnd` of an exit has come. Without it, Claude exits after its last hook and not with it.
    Hook {
        ends: bool,
    },
    Stayed(State),
    Silent,
}

impl Since {
    fn seeing(self, state: &State) -> Since {
        match self {
            Since::Hook { ends } if ends || *state != State::Ended => Since::Stayed(*state),
            Since::Stayed(same) if same == *state => self,
            _ => Since::Silent,
        }
    }
}

impl Recording {
    /// For each checkpoint, whether it is a blind spot: no hook came since the
    /// true state became what it is.
    pub fn blind_spots(&self) -> Vec<bool> {
        let (mut since, mut blind) = (Since::Silent, Vec::new());
        for line in &self.lines {
            since = match line {
                Line::Hook(hook) => {
                    let has_ended = matches!(since, Since::Hook { ends: true } | Since::Stayed(State::Ended));
                    Since::Hook { ends: has_ended || Envelope(hook).ends_the_process() }
                }
                Line::Action(action) if action.envelope.is_some() => since,
                // Nothing says what the action met, so it may have changed the state.
                Line::Action(action) if action.rested.is_empty() && matches!(since, Since::Hook { .. }) => {
                    Since::Silent
                }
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
