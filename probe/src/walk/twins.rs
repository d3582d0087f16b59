//! The search for a session that fires the same hooks as another, and ends in another state.

use super::moves::{Deed, Move};
use super::plan::{OwnHook, Plan};
use super::{session::Session, situation::Situation};
use hookstate::State;
use std::collections::BTreeSet;

/// How often a plan is run whose hooks are the right ones in another order, which is Claude's own choice.
const RACES: usize = 3;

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
                Trial::Other(other) if runs < RACES && other.lost_a_race_to(session, shown) => runs += 1,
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
    let taken_back =
        plainest.with_queue_taken_back().into_iter().flatten().map(|plan| ("with its queue taken back", plan));
    let slow = session.with_a_slow_hook().into_iter().map(|plan| ("with a slow hook", plan));
    let refused = session.with_its_prompt_refused().map(|plan| ("with its prompt refused", plan));
    let in_a_terminal = session.in_a_terminal().map(|plan| ("in a terminal", plan));
    let approved = session.with_a_silent_answer_approving().map(|plan| ("with a dialog approved", plan));
    for (how, plan) in taken_back.chain(slow).chain(refused).chain(in_a_terminal).chain(approved) {
        if let Trial::Twin = decide(how, &plan)? {
            return Ok(true);
        }
    }
    Ok(false)
}

impl Session {
    fn hooks(&self) -> impl Iterator<Item = &String> {
        self.situations.iter().flat_map(|now| &now.hooks)
    }

    /// Whatever their order. Work ends with no hook, but a later one's list shows it.
    fn what_hooks_say(&self) -> (Vec<&String>, usize) {
        let mut hooks: Vec<_> = self.hooks().collect();
        hooks.sort();
        (hooks, self.situations.iter().map(|now| now.tasks_listed).sum())
    }

    /// Of all that goes before a fresh start, only the conversation's length lasts, and only `/compact` shows it.
    fn first_that_matters(&self) -> usize {
        if self.hooks().last().is_some_and(|hook| hook.starts_with("PreCompact")) { 0 } else { self.last_fresh_start() }
    }

    fn lost_a_race_to(&self, original: &Session, shown: &[State]) -> bool {
        self.situations.last().is_some_and(|end| shown.contains(&end.state))
            && self.what_hooks_say() == original.what_hooks_say()
            && !self.hooks().eq(original.hooks())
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

    /// A dialog that no hook announces looks like a call whose `PreToolUse` hook takes its time. It may be any of
    /// those that started with it or since, so there is a plan for each, the latest first.
    fn with_a_slow_hook(&self) -> Vec<Plan> {
        let open = self.situations.iter().rposition(|now| now.state != State::Blocked).map_or(0, |last| last + 1);
        let (before, since) = self.situations.split_at(open);
        let earlier = before.iter().flat_map(Situation::calls_started).count();
        let tools: Vec<_> = before.iter().chain(since).flat_map(Situation::calls_started).collect();
        let slow = |place: usize| {
            let number = tools[..=place].iter().filter(|tool| **tool == tools[place]).count();
            let mut plan = self.plan.clone();
            plan.start.own_hook = Some(OwnHook::HoldsCall(tools[place].to_owned(), number));
            plan
        };
        let count = |label: String| since.iter().flat_map(|now| &now.hooks).filter(|it| it.ends_with(&label)).count();
        let unannounced = |tool| count(format!("PreToolUse({tool})")) > count(format!("PermissionRequest({tool})"));
        (earlier..tools.len()).rev().filter(|place| unannounced(tools[*place])).map(slow).collect()
    }

    /// A queued prompt's hook can come before the `/clear` that its turn follows, just as a refused one's does.
    fn with_its_prompt_refused(&self) -> Option<Plan> {
        let is_prompt = |hook: &&String| *hook == "UserPromptSubmit";
        let last = self.situations.iter().rfind(|now| !now.hooks.is_empty())?;
        last.hooks.iter().skip_while(|hook| !is_prompt(hook)).find(|hook| *hook == "SessionEnd(clear)")?;
        let mut plan = self.plan.clone();
        plan.start.own_hook = Some(OwnHook::RefusesPrompt(self.hooks().filter(is_prompt).count()));
        Some(plan)
    }

    /// Approving a long call fires nothing, and nor do some other ways to close its dialog.
    fn with_a_silent_answer_approving(&self) -> Option<Plan> {
        let other = |index: usize| {
            let (here, next) = (&self.situations[index], &self.situations[index + 1]);
            let yes = Move::Choose(here.dialog.as_ref()?.choices.first()?.clone());
            (next.hooks.is_empty() && next.dialog.is_none() && self.plan.moves[index] != yes).then_some((index, yes))
        };
        let (index, yes) = (self.last_fresh_start()..self.plan.moves.len()).rev().find_map(other)?;
        let mut plan = self.plan.clone();
        plan.moves[index] = yes;
        Some(plan)
    }

    /// Hooks do not say which front end there is. Yet a host's interrupt stops the background agents and Esc does not,
    /// and some releases tell a host that they work for as long as a background shell runs.
    fn in_a_terminal(&self) -> Option<Plan> {
        let mut plan = self.plan.clone();
        std::mem::take(&mut plan.start.headless).then_some(plan)
    }

    /// At the last place where that is possible. That takes back commands too, so a second plan queues those again.
    fn with_queue_taken_back(&self) -> Option<Vec<Plan>> {
        let (Session { plan, situations }, take_back) = (self, Move::User(Deed::TakeBack));
        let queues = |index: &usize| situations[*index].state == State::Active && plan.moves[*index].is_prompt();
        let queued = (self.last_fresh_start()..plan.moves.len()).rfind(queues)?;
        let possible = |index: &usize| take_back.is_possible(&situations[*index], plan.start.headless, &[]);
        let place = (queued + 1..plan.moves.len()).rfind(possible)?;
        let unseen =
            (self.last_fresh_start()..place).filter(queues).filter(|index| situations[index + 1].hooks.is_empty());
        let again: Vec<_> = unseen.map(|index| plan.moves[index].clone()).collect();
        // What is taken back stands in the way of the next dialog.
        let rest: Vec<_> =
            plan.moves[place..].iter().flat_map(|next| [Move::User(Deed::Wipe), next.clone()]).skip(1).collect();
        let with = |again: &[Move]| Plan {
            moves: [&plan.moves[..place], std::slice::from_ref(&take_back), again, &rest].concat(),
            start: plan.start.clone(),
        };
        let mut plans = vec![with(&[]), with(&again)];
        plans.dedup();
        Some(plans)
    }
}
