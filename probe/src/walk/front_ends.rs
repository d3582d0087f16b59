//! The lookalikes in which a host and a terminal stand in for each other, or a host for its own closed input.

use super::moves::{Deed, Move};
use super::plan::{OwnHook, Plan, Start};
use super::{session::Session, situation::Situation};
use std::iter::{repeat_n, zip};

impl Session {
    /// A host can send prompts and answer later questions while it leaves open what a terminal closed in silence. One
    /// refusal can close all the dialogs of a batch, so there is a plan for each number of them.
    pub(super) fn with_a_host(&self) -> Option<Vec<Plan>> {
        let silent = self.answers().rfind(|index| self.is_silent(*index)).filter(|_| !self.plan.start.headless)?;
        let requests = |step| self.count_by(step, "PermissionRequest");
        let open = requests(silent) - self.last_unblocked(silent).map_or(0, requests);
        let leaving_open = |count| {
            let moves =
                zip(&self.plan.moves, self.situations.windows(2)).map(|(made, at)| made.for_a_host(&at[0], &at[1]));
            let mut plan = Plan { moves: moves.collect(), start: Start { headless: true, ..self.plan.start.clone() } };
            for later in self.answers().rev().take_while(|later| *later > silent) {
                plan.moves.splice(later..later, repeat_n(Move::User(Deed::PutOff), count));
            }
            plan.moves.remove(silent);
            plan
        };
        Some((1..=open.max(1)).map(leaving_open).collect())
    }

    /// A host's Esc would stop the background agents too. So before a host can stand in, a hook has to end the turn
    /// that Esc ended in silence, at the last hook of that turn.
    pub(super) fn with_its_turn_halted(&self) -> Option<Plan> {
        self.with_a_host()?;
        let spares_work = |now: &Situation| now.dialog.is_none() && now.main_waits() && now.held().count() > 1;
        let escape = (self.last_fresh_start()..self.plan.moves.len()).rfind(|index| {
            self.plan.moves[*index] == Move::User(Deed::Escape) && spares_work(&self.situations[*index])
        })?;
        let hooks = Vec::from_iter(self.situations[..=escape].iter().flat_map(|now| &now.hooks));
        let last = hooks.iter().rposition(|hook| matches!(hook.as_str(), "UserPromptSubmit" | "PostToolBatch"))?;
        let number = hooks[..=last].iter().filter(|hook| hook.ends_with(hooks[last])).count();
        let halts = if hooks[last] == "PostToolBatch" { OwnHook::HaltsAtBatch } else { OwnHook::RefusesPrompt };
        let mut plan = self.with(halts(number));
        plan.moves.remove(escape);
        self.is_silent(escape).then_some(plan)
    }

    /// Once the input is closed, Claude refuses each request by itself, and works on for as long as a background shell
    /// runs. A hook could have refused all but the last, or those from any one on, even one that was open by then.
    pub(super) fn with_its_input_open(&self) -> Option<Vec<Plan>> {
        let closed = self.last_move_that_is(Deed::CloseInput)?;
        let free = self.last_unblocked(closed + 1)?;
        let [answered, before, all] =
            [free, closed, self.plan.moves.len()].map(|step| self.count_by(step, "PermissionRequest"));
        let refusing = |(spared, last)| {
            let mut plan = self.with(OwnHook::RefusesRequests(spared + 1, last));
            plan.moves[closed] = Move::choose("No");
            plan
        };
        let ranges = [(before, all.saturating_sub(1)), (before, all), (answered, all)];
        let later = (before + 1..all).map(|spared| (spared, all));
        let mut plans: Vec<_> = ranges.into_iter().chain(later).map(refusing).collect();
        plans.dedup();
        Some(plans)
    }

    /// A closed input also cancels each later question of a server's as it comes. `open` has this session's moves.
    pub(super) fn with_later_questions_cancelled(&self, open: &Plan) -> Plan {
        let mut plan = open.clone();
        for index in (0..plan.moves.len()).rev() {
            if matches!(plan.moves[index], Move::Reply(..) | Move::Finish(_)) && self.ends_a_question(index) {
                plan.moves.splice(index + 1..index + 1, self.cancelling(index + 1));
            }
        }
        plan
    }

    fn ends_a_question(&self, index: usize) -> bool {
        self.situations[index + 1].hooks.iter().any(|hook| hook.contains("ElicitationResult"))
    }

    /// Closing the input cancels the servers' questions, and fails the tools' in silence. A host could have cancelled
    /// the former alone.
    pub(super) fn with_only_its_servers_answered(&self) -> Option<Plan> {
        let closed = self.last_move_that_is(Deed::CloseInput).filter(|closed| self.ends_a_question(*closed))?;
        let mut plan = self.plan.clone();
        plan.moves.splice(closed..=closed, self.cancelling(closed));
        Some(plan)
    }

    /// No event or fixed word says which front end there is. Yet a host's interrupt stops the background agents and Esc
    /// does not. `open` are this session's plans with its input open, since a terminal has none to close.
    pub(super) fn in_a_terminal(&self, open: &[Plan]) -> Vec<Plan> {
        let translated = |plan: &Plan| {
            let moves = zip(&plan.moves, &self.situations).map(|(made, now)| made.in_a_terminal(now)).collect();
            Plan { moves, start: plan.start.clone() }
        };
        let mut plans = vec![self.plan.clone(), translated(&self.plan)];
        plans.extend(open.iter().map(translated));
        // A terminal's dialog for a plan may take no feedback.
        let refuses_a_plan = |(made, now): (&Move, &Situation)| {
            *made == Move::choose("No") && now.dialog.iter().any(|dialog| dialog.kind == "plan")
        };
        plans.extend(zip(&self.plan.moves, &self.situations).rposition(refuses_a_plan).map(|index| {
            let number = self.count_by(index, "PermissionRequest");
            let mut plan = translated(&self.with(OwnHook::RefusesRequests(number, number)));
            plan.moves.remove(index);
            plan
        }));
        plans.retain_mut(|plan| std::mem::take(&mut plan.start.headless));
        plans.dedup();
        plans
    }

    /// A host's moves that cancel the servers' questions at that checkpoint, wherever they stand in line.
    fn cancelling(&self, step: usize) -> impl Iterator<Item = Move> {
        // Each round passes one question at least.
        let asked = self.count_by(step, "PermissionRequest") + self.count_by(step, "Elicitation");
        repeat_n([Move::choose("Cancel"), Move::User(Deed::PutOff)], asked).flatten()
    }
}
