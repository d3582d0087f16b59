//! The search for a session that fires the same hooks as another, and ends in another state.

use super::moves::{Deed, Move};
use super::plan::{OwnHook, Plan};
use super::session::Session;
use super::situation::{Choice, Situation};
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
    let variants = [
        ("with its queue taken back", plainest.with_queue_taken_back().unwrap_or_default()),
        ("with a slow hook", session.with_a_slow_hook()),
        ("with its prompt refused", Vec::from_iter(session.with_its_prompt_refused())),
        ("with its input open", Vec::from_iter(session.with_its_input_open())),
        ("in a terminal", Vec::from_iter(session.in_a_terminal())),
        ("with a dialog approved", Vec::from_iter(session.with_a_silent_answer_approving())),
        ("with a command for its exit", Vec::from_iter(session.with_a_command_for_its_exit())),
    ];
    for (how, plan) in variants.into_iter().flat_map(|(how, plans)| plans.into_iter().map(move |plan| (how, plan))) {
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

    /// Either it is a twin but for the order of its hooks, or it left the original's course before `plan` does.
    fn lost_a_race_to(&self, original: &Session, plan: &Plan, shown: &[State]) -> bool {
        let ends_as_shown = self.situations.last().is_some_and(|end| shown.contains(&end.state));
        let alike = zip(&plan.moves, &original.plan.moves).take_while(|(a, b)| a == b).count();
        let [start, own_start] = [original, self].map(|session| session.clone().up_to(alike));
        let strayed = start.plan != own_start.plan || start.what_hooks_say() != own_start.what_hooks_say();
        (ends_as_shown && self.what_hooks_say() == original.what_hooks_say())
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

    /// A dialog that no hook announces looks like a call whose `PreToolUse` hook takes its time. It may be any of
    /// those that started with it or since, so there is a plan for each, the latest first, and one for all.
    fn with_a_slow_hook(&self) -> Vec<Plan> {
        let open = self.situations.iter().rposition(|now| now.state != State::Blocked).map_or(0, |last| last + 1);
        let (before, since) = self.situations.split_at(open);
        let earlier = before.iter().flat_map(Situation::calls_started).count();
        let tools: Vec<_> = before.iter().chain(since).flat_map(Situation::calls_started).collect();
        let one = |place: &usize| {
            let number = tools[..=*place].iter().filter(|tool| **tool == tools[*place]).count();
            OwnHook::HoldsCall(tools[*place].to_owned(), number)
        };
        let count = |label: String| since.iter().flat_map(|now| &now.hooks).filter(|it| it.ends_with(&label)).count();
        let unannounced = |tool| count(format!("PreToolUse({tool})")) > count(format!("PermissionRequest({tool})"));
        let places: Vec<_> = (earlier..tools.len()).filter(|place| unannounced(tools[*place])).collect();
        let all = (places.len() > 1).then(|| OwnHook::HoldsCalls(places[0] + 1));
        places.iter().rev().map(one).chain(all).map(|hook| self.with(hook)).collect()
    }

    fn with(&self, hook: OwnHook) -> Plan {
        let mut plan = self.plan.clone();
        plan.start.own_hook = Some(hook);
        plan
    }

    /// A queued prompt's hook can come before the `/clear` that its turn follows, just as a refused one's does.
    fn with_its_prompt_refused(&self) -> Option<Plan> {
        let is_prompt = |hook: &&String| *hook == "UserPromptSubmit";
        let last = self.situations.iter().rfind(|now| !now.hooks.is_empty())?;
        last.hooks.iter().skip_while(|hook| !is_prompt(hook)).find(|hook| *hook == "SessionEnd(clear)")?;
        Some(self.with(OwnHook::RefusesPrompt(self.hooks().filter(is_prompt).count())))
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

    /// The dialog of `/exit` holds back what is queued, and so does a `!` command. Neither fires a hook.
    fn with_a_command_for_its_exit(&self) -> Option<Plan> {
        let exit = self.plan.moves.iter().rposition(|made| *made == Move::User(Deed::Exit))?;
        self.situations[exit + 1].dialog.as_ref()?;
        let mut plan = self.plan.clone();
        plan.moves[exit] = Move::User(Deed::Shell);
        Some(plan)
    }

    /// Once the input is closed, Claude refuses each request by itself. A hook could have refused all but the last.
    fn with_its_input_open(&self) -> Option<Plan> {
        let closed = self.plan.moves.iter().rposition(|made| *made == Move::User(Deed::CloseInput))?;
        let is_request = |hook: &&String| hook.contains("PermissionRequest");
        let before = self.situations[..=closed].iter().flat_map(|now| &now.hooks).filter(is_request).count();
        let last = self.hooks().filter(is_request).count().checked_sub(1)?;
        let mut plan = self.with(OwnHook::RefusesRequests(before + 1, last));
        plan.moves[closed] = Move::Choose(Choice { label: "No".to_owned(), typed: false });
        Some(plan)
    }

    /// No event or fixed word says which front end there is. Yet a host's interrupt stops the background agents and Esc
    /// does not, and some releases tell a host that they work for as long as a background shell runs.
    fn in_a_terminal(&self) -> Option<Plan> {
        let mut plan = self.plan.clone();
        std::mem::take(&mut plan.start.headless).then_some(plan)
    }

    /// At the last place where that is possible. That takes back commands too, so a second plan queues those again.
    /// It does not take back a `!` command, which is left out.
    fn with_queue_taken_back(&self) -> Option<Vec<Plan>> {
        let (Session { plan, situations }, take_back) = (self, Move::User(Deed::TakeBack));
        let queues = |index: &usize| situations[*index].state == State::Active && plan.moves[*index].is_prompt();
        let queued = (self.last_fresh_start()..plan.moves.len()).rfind(queues)?;
        let possible = |index: &usize| take_back.is_possible(&situations[*index], plan.start.headless, &[]);
        let place = (queued + 1..plan.moves.len()).rfind(possible)?;
        let stays = |index: &usize| !queues(index) || plan.moves[*index] != Move::User(Deed::Shell);
        let before: Vec<_> = (0..place)
            .filter(|index| *index < self.last_fresh_start() || stays(index))
            .map(|index| plan.moves[index].clone())
            .collect();
        let unseen = (self.last_fresh_start()..place)
            .filter(queues)
            .filter(stays)
            .filter(|index| situations[index + 1].hooks.is_empty());
        let again: Vec<_> = unseen.map(|index| plan.moves[index].clone()).collect();
        // What is taken back stands in the way of the next dialog.
        let rest: Vec<_> =
            plan.moves[place..].iter().flat_map(|next| [Move::User(Deed::Wipe), next.clone()]).skip(1).collect();
        let with = |again: &[Move]| Plan {
            moves: [&before, std::slice::from_ref(&take_back), again, &rest].concat(),
            start: plan.start.clone(),
        };
        let mut plans = vec![with(&[]), with(&again)];
        plans.dedup();
        Some(plans)
    }
}
