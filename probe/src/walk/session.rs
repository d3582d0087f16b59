//! The moves that were made, and where each led.

use super::moves::{Deed, Move};
use super::plan::{Plan, Start};
use super::situation::Situation;
use hookstate::State;
use serde::{Deserialize, Serialize};
use std::ops::Range;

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
    /// name, and differs by a move that fires no hook.
    pub fn likely_twins(&self, step: usize, shown: &[State]) -> Vec<(String, Plan)> {
        let Session { plan, situations } = self.clone().up_to(step);
        let changed = |name: String, at: Range<usize>, instead: Option<Move>| {
            let mut plan = plan.clone();
            plan.moves.splice(at, instead);
            (name, plan)
        };
        let queues = |index: usize| situations[index].state == State::Active && plan.moves[index].is_prompt();
        let silent = (0..step).rev().filter(|index| situations[index + 1].hooks.is_empty());
        let suspects = silent.filter(|&index| shown.contains(&situations[index].state) || queues(index));
        let without = suspects.map(|index| changed(format!("without move {}", index + 1), index..index + 1, None));

        let take_back = Move::User(Deed::TakeBack);
        let can_take_back = |&index: &usize| take_back.is_possible(&situations[index], plan.start.headless, &[]);
        let place = (0..step).rfind(can_take_back).filter(|place| (0..*place).any(queues));
        let taken_back =
            place.map(|at| changed("with its queue taken back".to_owned(), at..at, Some(take_back.clone())));
        taken_back.into_iter().chain(without).collect()
    }

    /// The last move at which Claude was idle with nothing going on.
    pub(super) fn last_fresh_start(&self) -> usize {
        let fresh = |now: &Situation| now.state == State::Idle && now.held().next().is_none();
        self.situations[..self.plan.moves.len()].iter().rposition(fresh).unwrap_or_default()
    }
}
