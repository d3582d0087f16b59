use serde::{Deserialize, Serialize};
use std::fmt;

/// What a Claude Code session is doing, as its supervisor wants to know it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    /// Waiting for a prompt.
    Idle,
    /// Working, and needs nobody.
    Active,
    /// Waiting for a human's answer, whichever agent asks.
    Blocked,
    /// The process is gone.
    Ended,
}

impl State {
    /// The four states.
    pub const ALL: [State; 4] = [State::Idle, State::Active, State::Blocked, State::Ended];

    /// The word that recordings, scenarios and filter reducers use.
    pub fn as_str(self) -> &'static str {
        match self {
            State::Idle => "idle",
            State::Active => "active",
            State::Blocked => "blocked",
            State::Ended => "ended",
        }
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}
