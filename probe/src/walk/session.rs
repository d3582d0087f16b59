//! The moves that were made, and where each led.

use super::plan::{Plan, Start};
use super::situation::Situation;
use hookstate::State;
use serde::{Deserialize, Serialize};

/// A checkpoint's step is the number of moves before it, which is also its place in `situations`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Session {
    pub plan: Plan,
    /// One before each move, and one after the last unless that could not be driven.
    pub situations: Vec<Situation>,
}

impl Session {
    pub(super) fn new(start: Start) -> Self {
        Session { plan: Plan { start, moves: Vec::new() }, situations: Vec::new() }
    }

    pub fn up_to(mut self, step: usize) -> Session {
        self.plan.moves.truncate(step);
        self.situations.truncate(step + 1);
        self
    }

    pub(super) fn hooks(&self) -> impl Iterator<Item = &String> {
        self.situations.iter().flat_map(|now| &now.hooks)
    }

    /// Whether that move fired no hook.
    pub(super) fn is_silent(&self, index: usize) -> bool {
        self.situations[index + 1].hooks.is_empty()
    }

    /// The last move at which Claude had said that it was idle, with nothing going on.
    pub(super) fn last_fresh_start(&self) -> usize {
        let fresh = |now: &Situation| now.state == State::Idle && !now.hooks.is_empty() && now.held().next().is_none();
        self.situations[..self.plan.moves.len()].iter().rposition(fresh).unwrap_or_default()
    }
}
