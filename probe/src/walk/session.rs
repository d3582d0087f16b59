//! The moves that were made, and where each led.

use super::moves::{Deed, Move};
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

    /// Plans that may fire the same hooks up to `step`, and end in one of the states that were `shown`. Each has a
    /// name, and differs only in what fires no hook.
    pub fn likely_twins(&self, step: usize, shown: &[State]) -> Vec<(String, Plan)> {
        let Session { plan, situations } = self.clone().up_to(step);
        let without = |gone: &dyn Fn(usize) -> bool| Plan {
            moves: (0..step).filter(|index| !gone(*index)).map(|index| plan.moves[index].clone()).collect(),
            ..plan.clone()
        };
        let silent = |index: usize| situations[index + 1].hooks.is_empty();
        let queues = |index: usize| situations[index].state == State::Active && plan.moves[index].is_prompt();
        let suspects = (0..step).rev().filter(|&index| silent(index) && shown.contains(&situations[index].state));
        let mut twins: Vec<_> =
            suspects.map(|index| (format!("without move {}", index + 1), without(&|it| it == index))).collect();

        // A queued `!` command, or the end of a background shell, can start work with no hook when the turn ends.
        let is_shell = |index| queues(index) && plan.moves[index] == Move::User(Deed::Shell);
        let unseen = |index| silent(index) && (is_shell(index) || matches!(plan.moves[index], Move::Finish(_)));
        let mut unqueued = without(&unseen);
        twins.push(("with nothing queued unseen".to_owned(), unqueued.clone()));
        let take_back = Move::User(Deed::TakeBack);
        let place = (0..step).rfind(|&index| take_back.is_possible(&situations[index], plan.start.headless, &[]));
        if let Some(place) = place.filter(|place| (0..*place).any(|index| queues(index) && !silent(index))) {
            unqueued.moves.insert(place - (0..place).filter(|index| unseen(*index)).count(), take_back);
            twins.push(("with its queue taken back".to_owned(), unqueued));
        }
        twins.retain(|(_, twin)| *twin != plan);
        twins
    }

    /// The last move at which Claude was idle with nothing going on.
    pub(super) fn last_fresh_start(&self) -> usize {
        let fresh = |now: &Situation| now.state == State::Idle && now.held().next().is_none();
        self.situations[..self.plan.moves.len()].iter().rposition(fresh).unwrap_or_default()
    }
}
