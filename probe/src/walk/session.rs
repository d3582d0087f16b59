//! The moves that were made, and where each led.

use super::moves::{Deed, Move};
use super::plan::{OwnHook, Plan, Start};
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

    /// The last move at which Claude had said that it was idle, with nothing going on. An agent can end with no hook,
    /// so once one has worked, only the list of a `Stop` says that.
    pub(super) fn last_fresh_start(&self) -> usize {
        let (mut fresh, mut agents) = (0, false);
        for (step, now) in self.situations[..self.plan.moves.len()].iter().enumerate() {
            let rests = now.state == State::Idle && !now.hooks.is_empty() && now.held().next().is_none();
            agents |= now.hooks.iter().any(|hook| hook == "SubagentStart" || hook.starts_with("sub:PreToolUse"));
            agents &= !(rests && now.hooks.iter().any(|hook| hook == "Stop"));
            if rests && !agents {
                fresh = step;
            }
        }
        fresh
    }

    pub(super) fn ends_at_compact(&self) -> bool {
        self.hooks().last().is_some_and(|hook| hook.starts_with("PreCompact"))
    }

    /// The hooks of that event up to that checkpoint.
    pub(super) fn count_by(&self, step: usize, event: &str) -> usize {
        self.situations[..=step].iter().flat_map(|now| &now.hooks).filter(|hook| hook.contains(event)).count()
    }

    /// The last checkpoint before that one where no dialog was open.
    pub(super) fn last_unblocked(&self, step: usize) -> Option<usize> {
        self.situations[..step].iter().rposition(|now| now.state != State::Blocked)
    }

    pub(super) fn last_move_that_is(&self, deed: Deed) -> Option<usize> {
        self.plan.moves.iter().rposition(|made| *made == Move::User(deed))
    }

    pub(super) fn with(&self, hook: OwnHook) -> Plan {
        let mut plan = self.plan.clone();
        plan.start.own_hook = Some(hook);
        plan
    }

    /// The moves since the last fresh start that may have answered a dialog.
    pub(super) fn answers(&self) -> impl DoubleEndedIterator<Item = usize> {
        let answers = |index: &usize| self.situations[*index].dialog.is_some() && self.plan.moves[*index].may_answer();
        (self.last_fresh_start()..self.plan.moves.len()).filter(answers)
    }
}
