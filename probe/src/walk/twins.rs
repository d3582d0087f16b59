//! The search for a session that fires the same hooks as another, and ends in another state.

use super::{plan::Plan, session::Session, situation::Situation};
use hookstate::State;
use std::{collections::BTreeSet, iter::zip};

/// How often a plan is run when a race, which is Claude's own to decide, has gone the other way.
const RACES: usize = 5;

pub enum Trial {
    Twin,
    /// How the plan went.
    Other(Session),
}

/// Makes `session` plainer, by one move that fired no hook at a time, for as long as the hooks stay the same. Then
/// it varies what else hooks do not show. Returns whether `attempt`, which gets a name and a plan, found a twin.
pub fn find_twin<E>(
    session: &Session,
    shown: &[State],
    mut attempt: impl FnMut(&str, &Plan) -> Result<Trial, E>,
) -> Result<bool, E> {
    let mut decide = |how: &str, plan: &Plan| {
        let mut runs = 1;
        loop {
            match attempt(how, plan)? {
                Trial::Other(other) if runs < RACES && other.lost_a_race_to(session, plan, shown) => runs += 1,
                trial => return Ok(trial),
            }
        }
    };
    let (mut plainest, mut tried) = (session.clone(), BTreeSet::new());
    // A move can be needed only for the sake of an earlier one, as a dialog that holds back a queue is.
    loop {
        let (from, mut plan) = (plainest.clone(), plainest.plan.clone());
        let silent = |index: &usize| from.situations.get(index + 1).is_some_and(|next| next.hooks.is_empty());
        for index in (from.first_that_matters()..plan.moves.len()).rev().filter(silent) {
            let mut without = plan.clone();
            without.moves.remove(index);
            let hoisted = from.with_prompt_queued_before(index, &without);
            for next in [without].into_iter().chain(hoisted).filter(|next| tried.insert(next.clone())) {
                match decide(&format!("without move {}", index + 1), &next)? {
                    Trial::Twin => return Ok(true),
                    Trial::Other(other) if other.what_hooks_say() != session.what_hooks_say() => {}
                    Trial::Other(other) => {
                        (plan, plainest) = (next, other);
                        break;
                    }
                }
            }
        }
        if plainest.plan.moves.len() == from.plan.moves.len() {
            break;
        }
    }
    for (how, plan) in session.lookalikes(&plainest) {
        if let Trial::Twin = decide(how, &plan)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn sorted<'a>(hooks: impl IntoIterator<Item = &'a String>) -> Vec<&'a String> {
    let mut hooks = Vec::from_iter(hooks);
    hooks.sort();
    hooks
}

impl Session {
    /// Whatever their order. Work ends with no hook, but a later one's list shows it.
    fn what_hooks_say(&self) -> (Vec<&String>, usize) {
        (sorted(self.hooks()), self.situations.iter().map(|now| now.tasks_listed).sum())
    }

    /// Of all that goes before a fresh start, only the conversation's length lasts, and only `/compact` shows it.
    fn first_that_matters(&self) -> usize {
        if self.hooks().last().is_some_and(|hook| hook.starts_with("PreCompact")) { 0 } else { self.last_fresh_start() }
    }

    /// Either it is a twin but for the order of its hooks, or it left the original's course before `plan` does.
    fn lost_a_race_to(&self, original: &Session, plan: &Plan, shown: &[State]) -> bool {
        let ends_as_shown = self.situations.last().is_some_and(|end| shown.contains(&end.state));
        let alike = zip(&plan.moves, &original.plan.moves).take_while(|(a, b)| a == b).count();
        let [start, own_start] = [original, self].map(|session| session.clone().up_to(alike));
        let strayed = start.plan != own_start.plan || start.what_hooks_say() != own_start.what_hooks_say();
        // Hooks race only within one move.
        let mut theirs = original.hooks();
        let in_step = |now: &Situation| sorted(&now.hooks) == sorted(theirs.by_ref().take(now.hooks.len()));
        (ends_as_shown && self.what_hooks_say() == original.what_hooks_say() && self.situations.iter().all(in_step))
            || (plan.start == original.plan.start && strayed)
    }

    /// `plan` leaves the dialog at `index` unanswered, so its next prompt has to be typed before that opens.
    fn with_prompt_queued_before(&self, index: usize, plan: &Plan) -> Option<Plan> {
        self.situations[index].dialog.as_ref()?;
        let prompt = (index..plan.moves.len()).find(|later| plan.moves[*later].is_prompt())?;
        let place = self.situations[..index].iter().rposition(|now| now.dialog.is_none())?;
        let mut plan = plan.clone();
        plan.moves[place..=prompt].rotate_right(1);
        Some(plan)
    }
}
