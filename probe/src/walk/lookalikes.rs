//! Plans that differ from a session in something that hooks do not show.

use super::moves::{Answer, Deed, Move};
use super::plan::{HOOK, OwnHook, Plan};
use super::session::Session;
use super::situation::{COMMAND, Situation};
use hookstate::State;
use std::iter::{once, zip};

impl Session {
    /// Each with its name.
    pub(super) fn lookalikes(&self) -> impl Iterator<Item = (&'static str, Plan)> {
        let open = self.with_its_input_open().unwrap_or_default();
        let kinds = [
            ("with its queue taken back", self.with_queue_taken_back().unwrap_or_default()),
            ("with its prompt typed last", Vec::from_iter(self.with_its_prompt_typed_last())),
            ("with its prompt behind a dialog", Vec::from_iter(self.with_its_prompt_behind_a_dialog())),
            ("with a slow hook", self.with_a_slow_hook()),
            ("with its shells over sooner", Vec::from_iter(self.with_its_shells_over_sooner())),
            ("with its prompt refused", Vec::from_iter(self.with_its_prompt_refused())),
            ("with its input open", open.iter().map(|plan| self.with_later_questions_cancelled(plan)).collect()),
            ("with only its servers answered", Vec::from_iter(self.with_only_its_servers_answered())),
            ("in a terminal", self.in_a_terminal(&open)),
            ("with a dialog approved", Vec::from_iter(self.with_a_silent_answer_approving())),
            ("with its dialog refused", Vec::from_iter(self.with_its_dialog_refused())),
            ("with an answer by a hook", self.with_an_answer_by_a_hook().unwrap_or_default()),
            ("with a host", self.with_a_host().unwrap_or_default()),
            ("with its turn halted", Vec::from_iter(self.with_its_turn_halted())),
            ("with a command for its exit", self.with_a_command_for_its_exit().unwrap_or_default()),
            ("with a command before its end", self.with_a_command_before_its_end()),
            ("with its calls over before its end", Vec::from_iter(self.with_its_calls_over_before_its_end())),
            ("with Esc before its exit", Vec::from_iter(self.with_escape_before_its_exit())),
            ("with no broken stream", Vec::from_iter(self.with_no_broken_stream())),
        ];
        let plans = kinds.into_iter().flat_map(|(how, plans)| plans.into_iter().map(move |plan| (how, plan)));
        // There is room for one hook of the user's, and a session that has one needs it.
        let needed = &self.plan.start.own_hook;
        plans.filter(move |(_, plan)| needed.is_none() || plan.start.own_hook == *needed)
    }

    /// A dialog that no hook announces looks like a call whose `PreToolUse` hook takes its time. It may be any of
    /// those that started with it or since, so there is a plan for each, the latest first, and one for all.
    fn with_a_slow_hook(&self) -> Vec<Plan> {
        let open = self.last_unblocked(self.situations.len()).map_or(0, |last| last + 1);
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

    /// On older releases a shell's result joins the turn with no hook, if it is there by the end of the last batch.
    /// That batch may be the one that launches it, so a hook holds it up meanwhile.
    fn with_its_shells_over_sooner(&self) -> Option<Plan> {
        let batch = self.situations.iter().rposition(|now| now.hooks.iter().any(|hook| hook == "PostToolBatch"))?;
        let (ends, rest): (Vec<_>, Vec<_>) = (batch..self.plan.moves.len()).partition(|index| {
            matches!(&self.plan.moves[*index], Move::Finish(gate) if gate != COMMAND) && self.is_silent(*index)
        });
        ends.first()?;
        let moves = |indexes: Vec<usize>| indexes.into_iter().map(|index| self.plan.moves[index].clone());
        let mut plan = self.with(OwnHook::HoldsBatch(self.count_by(batch, "PostToolBatch")));
        plan.moves.splice(batch.., moves(ends).chain([Move::Finish(HOOK.to_owned())]).chain(moves(rest)));
        Some(plan)
    }

    /// One that fired no hook as it was queued may as well be typed after the move that let it go. That can matter:
    /// 2.1.159 calls itself idle during a `/compact` that Esc let go while a tool ran.
    fn with_its_prompt_typed_last(&self) -> Option<Plan> {
        let last = self.plan.moves.len().checked_sub(1).filter(|last| !self.is_silent(*last))?;
        let queued = (self.last_fresh_start()..last).rfind(|index| self.queues(*index) && self.is_silent(*index))?;
        let mut plan = self.plan.clone();
        plan.moves[queued..].rotate_left(1);
        Some(plan)
    }

    /// The answer that ends a turn in silence lets a queued prompt go, even while an agent's dialog is open. So the
    /// last prompt may have waited for that answer, and the silent answers since need not have been given.
    fn with_its_prompt_behind_a_dialog(&self) -> Option<Plan> {
        let moves = &self.plan.moves;
        let prompt = moves.iter().rposition(Move::is_prompt)?;
        let turn = self.situations[..=prompt].iter().rposition(Situation::main_waits)?;
        let silent = Vec::from_iter(self.answers().filter(|it| (turn..prompt).contains(it) && self.is_silent(*it)));
        let [ends, _, ..] = silent[..] else { return None };
        let between = (turn..prompt).filter(|index| !silent.contains(index));
        let order = (0..turn).chain([prompt]).chain(between).chain([ends]).chain(prompt + 1..moves.len());
        Some(Plan { moves: order.map(|index| moves[index].clone()).collect(), start: self.plan.start.clone() })
    }

    /// A queued prompt's hook can come before the `/clear` or `/compact` that its turn follows, just as a refused
    /// one's does.
    fn with_its_prompt_refused(&self) -> Option<Plan> {
        let is_prompt = |hook: &&String| *hook == "UserPromptSubmit";
        let overtakes = |now: &Situation| {
            let mut later = now.hooks.iter().skip_while(|hook| !is_prompt(hook));
            later.any(|hook| matches!(hook.as_str(), "SessionEnd(clear)" | "PreCompact(manual)"))
        };
        let step = self.situations.iter().rposition(overtakes)?;
        Some(self.with(OwnHook::RefusesPrompt(self.count_by(step, "UserPromptSubmit"))))
    }

    /// Approving a long call fires nothing, and nor do some other ways to close its dialog.
    fn with_a_silent_answer_approving(&self) -> Option<Plan> {
        let other = |index: usize| {
            let (here, next) = (&self.situations[index], &self.situations[index + 1]);
            let yes = Move::Choose(here.dialog.as_ref()?.choices.first()?.clone());
            (self.is_silent(index) && next.dialog.is_none() && self.plan.moves[index] != yes).then_some((index, yes))
        };
        let (index, yes) = (self.last_fresh_start()..self.plan.moves.len()).rev().find_map(other)?;
        let mut plan = self.plan.clone();
        plan.moves[index] = yes;
        Some(plan)
    }

    /// On the oldest releases Ctrl-B starts an agent anew, and leaves its batch to go on. No at a dialog of that batch
    /// fires nothing.
    fn with_its_dialog_refused(&self) -> Option<Plan> {
        let opened = self.last_unblocked(self.situations.len())? + 1;
        self.last_move_that_is(Deed::SendToBackground)
            .filter(|sent| *sent < opened && opened < self.plan.moves.len())?;
        let mut plan = self.plan.clone();
        plan.moves.insert(opened, Move::choose("No"));
        Some(plan)
    }

    /// A hook answers out of turn, so a dialog that was closed in silence may as well be open still. Labels do not say
    /// which request the last answer was for, so there is a plan for each since that dialog's, the latest first.
    fn with_an_answer_by_a_hook(&self) -> Option<Vec<Plan>> {
        let (plan, mut answers) = (&self.plan, self.answers().rev());
        let last = answers.next()?;
        let silent = answers.find(|index| self.is_silent(*index))?;
        let free = self.last_unblocked(silent)?;
        let allows = matches!(&plan.moves[last], Move::Choose(choice) if choice.label.starts_with("Yes"));
        let mode = Some(&self.situations[last + 1].mode).filter(|mode| **mode != self.situations[last].mode);
        let answering = |number| {
            let mut plan = self.with(OwnHook::AnswersRequest { number, allows, mode: mode.cloned() });
            plan.moves[last] = Move::Finish(HOOK.to_owned());
            plan.moves.remove(silent);
            plan
        };
        let [before, all] = [free, last].map(|step| self.count_by(step, "PermissionRequest"));
        Some((before + 1..=all).rev().map(answering).collect())
    }

    /// The dialog of `/exit` holds back what is queued, and so does a `!` command. Neither fires a hook. The command
    /// holds back only what is queued after it, so there is a plan for each place where it can be, the latest first.
    fn with_a_command_for_its_exit(&self) -> Option<Vec<Plan>> {
        let exit = self.last_move_that_is(Deed::Exit)?;
        self.situations[exit + 1].dialog.as_ref()?;
        let queues_it = |step: &usize| self.situations[*step].input.is_some() && self.situations[*step].main_waits();
        let at = |place: usize| {
            let mut plan = self.plan.clone();
            plan.moves.remove(exit);
            plan.moves.insert(place, Move::User(Deed::Shell));
            plan
        };
        Some(once(exit).chain((self.last_fresh_start()..exit).rev().filter(queues_it)).map(at).collect())
    }

    /// A resume answers a `!` command that came last, and that gives `/compact` one more reply to work on.
    fn with_a_command_before_its_end(&self) -> Vec<Plan> {
        let ends =
            |index: &usize| [0, 1].map(|later| self.situations[index + later].state) == [State::Idle, State::Ended];
        let before = |index| {
            let mut plan = self.plan.clone();
            plan.moves.splice(index..index, [Move::User(Deed::Shell), Move::Finish(COMMAND.to_owned())]);
            plan
        };
        let matters = self.ends_at_compact() && !self.plan.start.headless;
        (0..self.plan.moves.len()).rev().filter(|index| matters && ends(index)).map(before).collect()
    }

    /// A signal closes the MCP servers, so their calls fail as Claude exits. Chance decides whether such a result is
    /// saved, and with it the reply that a later `/compact` needs.
    fn with_its_calls_over_before_its_end(&self) -> Option<Plan> {
        let fails = |now: &Situation| now.hooks.iter().any(|hook| hook.starts_with("PostToolUseFailure"));
        let end = self.situations[1..].iter().rposition(|now| now.state == State::Ended && fails(now))?;
        let mut plan = self.plan.clone();
        plan.moves.splice(end..end, self.situations[end].gates.iter().cloned().map(Move::Finish));
        self.ends_at_compact().then_some(plan)
    }

    /// On older releases Esc fires no hook, and gives a running call the result that keeps its reply for `/compact`.
    fn with_escape_before_its_exit(&self) -> Option<Plan> {
        let cuts_short =
            |(made, now): (&Move, &Situation)| *made == Move::User(Deed::Exit) && now.state == State::Active;
        let exit = zip(&self.plan.moves, &self.situations).rposition(cuts_short).filter(|_| self.ends_at_compact())?;
        let mut plan = self.plan.clone();
        plan.moves.splice(exit..exit, [Deed::Escape, Deed::Wipe].map(Move::User));
        Some(plan)
    }

    /// Half a reply can stay in the conversation and give `/compact` something to do. Its turn fails as any other.
    fn with_no_broken_stream(&self) -> Option<Plan> {
        if !self.ends_at_compact() {
            return None;
        }
        let moves = zip(&self.plan.moves, &self.situations[1..]).filter_map(|(made, next)| match made {
            Move::Reply(thread, Answer::StreamDrops | Answer::StreamFails) => {
                (!next.hooks.is_empty()).then(|| Move::Reply(thread.clone(), Answer::Error(529)))
            }
            _ => Some(made.clone()),
        });
        Some(Plan { moves: moves.collect(), start: self.plan.start.clone() }).filter(|plan| *plan != self.plan)
    }

    fn queues(&self, index: usize) -> bool {
        self.situations[index].state == State::Active && self.plan.moves[index].is_prompt()
    }

    /// At the last place where that is possible, and at the first, where no command has left the queue yet.
    fn with_queue_taken_back(&self) -> Option<Vec<Plan>> {
        let Session { plan, situations } = self;
        let queued = (self.last_fresh_start()..plan.moves.len()).rfind(|index| self.queues(*index))?;
        let take_back = Move::User(Deed::TakeBack);
        let possible = |index: &usize| take_back.is_possible(&situations[*index], plan.start.headless, &[]);
        let mut places = (queued + 1..plan.moves.len()).filter(possible);
        let ends = [places.next_back(), places.next()];
        Some(ends.into_iter().flatten().flat_map(|place| self.with_queue_taken_back_at(place)).collect())
    }

    /// That takes back commands too, so further plans queue those again. The earliest may have left the queue by then.
    /// It does not take back a `!` command, which is left out unless it has run by then.
    fn with_queue_taken_back_at(&self, place: usize) -> Vec<Plan> {
        let (Session { plan, situations }, take_back) = (self, Move::User(Deed::TakeBack));
        let queues = |index: &usize| self.queues(*index);
        let has_run =
            |index: usize| situations[index..=place].iter().any(|now| now.gates.iter().any(|it| it == COMMAND));
        let stays = |index: &usize| !queues(index) || plan.moves[*index] != Move::User(Deed::Shell) || has_run(*index);
        let before: Vec<_> = (0..place)
            .filter(|index| *index < self.last_fresh_start() || stays(index))
            .map(|index| plan.moves[index].clone())
            .collect();
        let unseen = (self.last_fresh_start()..place)
            .filter(queues)
            .filter(|index| plan.moves[*index] != Move::User(Deed::Shell) && self.is_silent(*index));
        let again: Vec<_> = unseen.map(|index| plan.moves[index].clone()).collect();
        // What is taken back stands in the way of the next dialog.
        let rest: Vec<_> =
            plan.moves[place..].iter().flat_map(|next| [Move::User(Deed::Wipe), next.clone()]).skip(1).collect();
        let with = |again: &[Move]| Plan {
            moves: [&before, std::slice::from_ref(&take_back), again, &rest].concat(),
            start: plan.start.clone(),
        };
        (0..=again.len()).rev().map(|gone| with(&again[gone..])).collect()
    }
}
