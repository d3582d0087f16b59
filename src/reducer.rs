use crate::calls::{Call, Calls, Doubt, is_zero};
use crate::host::{Host, Turn};
use crate::keyboard::{Keyboard, Sign};
use crate::{
    Dialog, State, conversation::Conversation, elicitations::Elicitations, envelope::Envelope, subagents::Subagents,
};
use crate::{refusals::Refusals, release::Release};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::{collections::BTreeSet, iter::once, ops::Not};

/// A late hook is a turn or two behind, and a session can have thousands.
const PROMPTS_KEPT: usize = 8;

/// What the main thread is doing, whether or not it waits for a human.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Activity {
    /// Between turns.
    #[default]
    Idle,
    /// In a turn.
    Active,
    /// The session has ended.
    Ended,
}

/// Whom the main thread waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum BlockedOn {
    /// Nobody.
    None,
    /// A human, at a dialog.
    Human,
}

/// Why the last turn ended in `StopFailure`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ApiFailure {
    /// The provider refused the credentials; another try will not help.
    ProviderAuth,
    /// Any other API error.
    #[serde(other)]
    Other,
}

/// The reference reducer. Give it each hook envelope of one session, in order,
/// and go on with the same reducer when `/clear` or `/resume` changes the
/// session's id: background work carries over.
///
/// It serialises, so a hook command can keep it in a file between events. A
/// missing field takes its default, and an unknown one is ignored.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reducer {
    activity: Activity,
    failure: Option<ApiFailure>,
    calls: Calls,
    #[serde(flatten)]
    elicitations: Elicitations,
    #[serde(flatten)]
    subagents: Subagents,
    #[serde(flatten)]
    host: Host,
    /// The ids of the latest prompts, newest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    prompts: Vec<String>,
    #[serde(skip_serializing_if = "Refusals::is_empty")]
    refused: Refusals,
    /// Whether `/compact` is the turn, once one has been seen to start.
    #[serde(skip_serializing_if = "Option::is_none")]
    compacting: Option<bool>,
    /// A slash command is being expanded, or a turn has overtaken the `SessionStart` of `/clear`.
    #[serde(skip_serializing_if = "Not::not")]
    turn_due: bool,
    /// How many `/clear` commands in a row have overtaken the `SessionStart` of the one before.
    #[serde(skip_serializing_if = "is_zero")]
    late_starts: u8,
    #[serde(flatten)]
    keyboard: Keyboard,
    #[serde(skip_serializing_if = "Conversation::is_unseen")]
    conversation: Conversation,
    #[serde(skip_serializing_if = "Release::is_any")]
    release: Release,
}

impl Reducer {
    /// The events that [`apply`](Self::apply) acts on. Register those of them
    /// that your Claude Code version has. It also understands `WorktreeCreate`
    /// and `WorktreeRemove`, but a hook on those takes over Claude's own work.
    pub const EVENTS: &[&str] = &[
        "SessionStart",
        "SessionEnd",
        "UserPromptExpansion",
        "UserPromptSubmit",
        "PreToolUse",
        "PermissionRequest",
        "PermissionDenied",
        "PostToolUse",
        "PostToolUseFailure",
        "PostToolBatch",
        "Elicitation",
        "ElicitationResult",
        "PreCompact",
        "PostCompact",
        "SubagentStart",
        "SubagentStop",
        "Notification",
        "Stop",
        "StopFailure",
        "Interrupt",
    ];

    /// Takes one hook envelope and returns the overall state after it. Unknown
    /// events and fields change nothing.
    pub fn apply(&mut self, envelope: &Value) -> State {
        let (hook, calls) = (Envelope(envelope), self.open_calls().count());
        if Self::EVENTS.contains(&hook.event()) {
            self.release = self.release.max(Release::shown_by(hook, self.is_of_this_turn(hook)));
        }
        if self.refused.apply(hook, hook.agent().map_or(Some(&self.calls), |agent| self.subagents.calls.get(agent))) {
            // A quick host's refusal looks the same, and on the oldest releases no Notification would put that right.
            self.host.gone |= self.host.present && hook.prompt_id().is_some();
            return self.state();
        }
        if hook.agent().is_none() || hook.is_aside() {
            self.host.apply(hook, &mut self.subagents);
        }
        let interrupted = self.subagents.interrupted(hook, self.release);
        let asker = interrupted.as_deref().or(hook.agent());
        let dialogs = self.dialogs_of(asker);
        interrupted.iter().for_each(|agent| self.subagents.forget(agent));
        match hook.agent() {
            // An agent of Claude's own writes the summary.
            Some(_) if self.is_compacting() && hook.event() == "StopFailure" && hook.is_aside() => {
                self.reset(Activity::Idle);
            }
            // One that a Stop hook runs sends Claude back to work.
            Some(_) if self.activity == Activity::Idle && hook.refuses() && hook.is_aside() => {
                self.subagents.result_due = true;
            }
            Some(agent) => {
                if hook.event() == "SubagentStart" {
                    // A skill that forks before any prompt is the whole turn, and no Stop follows.
                    self.turn_due = false;
                    self.calls.runs(Call::may_run_an_agent);
                    self.subagents.adopt(agent, &self.calls);
                }
                if !self.subagents.is_in_background(agent) {
                    self.conversation.follow_agent(hook);
                }
                self.subagents.apply(agent, hook, self.next_rank(), self.release);
            }
            None => self.apply_main(hook),
        }
        if self.is_compacting() && !self.host.present {
            self.subagents.await_notice();
        }
        if self.open_calls().count() < calls {
            self.drop_orphaned_questions(hook.tool() == "TaskStop");
        }
        self.infer_approvals(hook);
        if !self.is_late(hook) {
            self.infer_answers(hook, asker, &dialogs);
        }
        self.state()
    }

    /// The overall state: `Blocked` when any agent has a dialog open, and
    /// `Active` while any works.
    pub fn state(&self) -> State {
        match self.activity {
            Activity::Ended => State::Ended,
            _ if self.open_calls().any(|call| call.asking) || self.elicitations.any() => State::Blocked,
            Activity::Idle if !self.subagents.working() && !self.turn_due => State::Idle,
            Activity::Idle | Activity::Active => State::Active,
        }
    }

    /// The main thread's activity. A subagent's events never change it.
    pub fn activity(&self) -> Activity {
        self.activity
    }

    /// Whom the main thread waits for. A subagent's events never change it,
    /// but for its start, which shows that the call to start it was allowed.
    /// So [`state`](Self::state) can infer an answer that this does not.
    pub fn blocked_on(&self) -> BlockedOn {
        let elicited = self.elicitations.any_of_main(|server| self.calls.iter().any(|call| call.is_to(server)));
        if elicited || self.calls.iter().any(Call::asks_by_its_agent_s_hooks) {
            BlockedOn::Human
        } else {
            BlockedOn::None
        }
    }

    /// Why the [`state`](Self::state) is `Blocked`: the main thread's dialogs, the subagents', and then the servers'.
    pub fn dialogs(&self) -> Vec<Dialog> {
        let agents = self.subagents.calls.iter().map(|(agent, calls)| (Some(agent), calls));
        let calls = once((None, &self.calls)).chain(agents).flat_map(|(agent, calls)| {
            let dialog =
                move |call: &Call| Dialog { tool: Some(call.tool.clone()), server: None, agent: agent.cloned() };
            calls.iter().filter(|call| call.asking).map(dialog)
        });
        let questions = self.elicitations.servers().map(|it| Dialog { server: Some(it.clone()), ..Dialog::default() });
        calls.chain(questions).filter(|_| self.state() == State::Blocked).collect()
    }

    /// The API error that ended the last turn, until the next one starts.
    pub fn failure(&self) -> Option<ApiFailure> {
        self.failure
    }

    fn apply_main(&mut self, hook: Envelope) {
        let (server, notification) = (hook.text("mcp_server_name").unwrap_or_default(), hook.text("notification_type"));
        // A host's interrupt stops the background agents too, however late its hook comes. Esc does not.
        if hook.event() == "Interrupt" && hook.text("via") == Some("client") {
            self.subagents = Subagents::default();
        }
        if self.is_late(hook) {
            // The prompt that overtook the turn's end was queued, and not typed.
            if hook.event() != "Notification" {
                self.calls_mut().for_each(Call::take_back_presumption);
                self.keyboard.queue_taken_up |= self.state() == State::Blocked;
            }
            return;
        }
        // The first start stood for them all, and a turn may have begun since.
        let clears = hook.event() == "SessionStart" && hook.text("source") == Some("clear");
        if clears && self.late_starts > 0 && self.activity != Activity::Ended {
            self.late_starts -= 1;
            return;
        }
        let same_turn = self.is_of_this_turn(hook);
        if self.activity == Activity::Active && !same_turn {
            self.infer_turn_s_end(hook);
        }
        self.conversation.apply(hook, same_turn);
        match hook.event() {
            // Compaction can come in the middle of a turn.
            "SessionStart" if hook.text("source") == Some("compact") => {}
            // A kill fires no SessionEnd, and takes the background work with it.
            "SessionStart" => {
                let in_turn = self.turn_due && clears;
                let compacting = self.compacting.filter(|_| in_turn);
                self.switch(if in_turn { Activity::Active } else { Activity::Idle }, self.activity == Activity::Ended);
                self.compacting = compacting.or(self.compacting);
            }
            "SessionEnd" => {
                // With a host, it gives a running call a result. The releases without `prompt_id` do not.
                if self.host.present && hook.prompt_id().is_some() && self.state() != State::Blocked {
                    self.conversation.note_result();
                }
                self.late_starts = self.late_starts.saturating_add((self.activity == Activity::Ended).into());
                self.switch(Activity::Ended, !hook.ends_the_process());
            }
            // It can come from a queue, a timer or another agent, so it says nothing of background dialogs.
            "UserPromptSubmit" => {
                self.subagents.follow_prompt(hook, self.release);
                self.begin_turn(hook, true);
            }
            // Automatic compaction is part of a turn. /compact is a turn of its own, unless there is nothing to compact.
            "PreCompact" if hook.text("trigger") == Some("manual") => {
                let compacts = self.conversation.compacts();
                self.begin_turn(hook, compacts);
                self.compacting = Some(compacts);
                self.keyboard.queue_unheard |= compacts;
            }
            // A hook that Claude did not wait for can come after the session's end.
            _ if self.activity == Activity::Ended => {}
            "UserPromptExpansion" => self.turn_due = self.activity == Activity::Idle,
            "WorktreeCreate" => self.calls.runs(|call| call.is("EnterWorktree")),
            "WorktreeRemove" => self.calls.runs(|call| call.is("ExitWorktree")),
            "Stop" => {
                self.subagents.follow_list(hook);
                // On the oldest releases a turn that had no prompt may have been the result's own.
                if self.activity == Activity::Idle && hook.prompt_id().is_none() {
                    self.subagents.join_results();
                }
                self.reset(Activity::Idle);
            }
            "Interrupt" => {
                self.forget_foreground();
                self.reset(Activity::Idle);
            }
            "StopFailure" => {
                self.reset(Activity::Idle);
                let auth = matches!(hook.text("error"), Some("authentication_failed" | "oauth_org_not_allowed"));
                self.failure = Some(if auth { ApiFailure::ProviderAuth } else { ApiFailure::Other });
            }
            // One that Esc failed to stop ends during a later turn.
            "PostCompact" if hook.text("trigger") == Some("manual") && self.compacting != Some(false) => {
                (self.activity, self.compacting) = (Activity::Idle, Some(false))
            }
            // A dialog can open with no PermissionRequest, and this is then the only sign of it.
            "Notification" if notification == Some("permission_prompt") && self.state() != State::Blocked => {
                self.calls_mut().max_by_key(|call| call.likelihood_of_asking()).into_iter().for_each(Call::announce);
            }
            "Notification" if notification == Some("permission_prompt") => {
                self.calls_mut().filter(|call| call.asking).for_each(Call::announce);
            }
            // A turn that another hook halts has no Stop.
            "Notification" if notification == Some("idle_prompt") && self.open_calls().next().is_none() => {
                (self.activity, self.turn_due, self.subagents.result_waits) = (Activity::Idle, false, 0);
            }
            // Before `Interrupt`, this is the only sign that a host has cut the turn short at a question.
            "Notification" if notification == Some("elicitation_response") => {
                let stopping = self.open_calls().any(|call| call.is("TaskStop"));
                if self.elicitations.is_withdrawn(stopping) {
                    self.subagents = Subagents::default();
                    self.reset(Activity::Idle);
                }
            }
            "Elicitation" => self.elicitations.open(server, self.calls_to(server) > 0),
            "ElicitationResult" => {
                // An interrupted turn's question stays until the input is closed.
                let stale = !self.elicitations.answer(server);
                self.host.gone |= self.host.present && stale && hook.text("action") == Some("cancel");
            }
            _ => {
                if self.calls.apply(hook, self.next_rank()) {
                    self.activity = Activity::Active;
                    self.note_prompt(hook);
                    self.subagents.follow_call(hook, self.release);
                    if hook.may_end_batch() && !self.release.prompts_for_each_result() {
                        self.subagents.join_results();
                    }
                }
            }
        }
    }

    /// It can overtake the `SessionStart` of a `/clear`. `works` is false for a command that gives up at once.
    fn begin_turn(&mut self, hook: Envelope, works: bool) {
        self.note_prompt(hook);
        if self.activity == Activity::Ended {
            self.turn_due |= works;
        } else {
            self.forget_foreground();
            self.reset(if works { Activity::Active } else { Activity::Idle });
        }
    }

    fn is_compacting(&self) -> bool {
        self.compacting == Some(true) && self.activity != Activity::Ended
    }

    /// An interrupt can fire nothing, and then the start of the next turn is its only sign.
    fn infer_turn_s_end(&mut self, hook: Envelope) {
        // Where `Interrupt` would tell, several results can start one turn.
        let compacts = self.is_compacting();
        if hook.starts_turn() && (compacts || !self.release.fires_interrupt()) {
            let turn = Turn { prompt: self.prompts.first().cloned(), compacts };
            self.host.cut_short(turn, self.calls.iter().next().is_some(), &mut self.subagents);
        }
        // A queued prompt's turn can start with no UserPromptSubmit.
        if self.unseen_prompt(hook).is_some() && matches!(hook.event(), "PreToolUse" | "StopFailure") {
            self.forget_foreground();
            self.calls = Calls::default();
            self.conversation.note_prompt();
        }
    }

    /// A server's question shows that a call to it was allowed. Of several it may be any one, until each has had a
    /// question or been refused. A refused call ends with its batch.
    fn infer_approvals(&mut self, hook: Envelope) {
        let (refused, mut elicitations) = (hook.event() == "PostToolBatch", std::mem::take(&mut self.elicitations));
        let calls_to = |server: &str| self.open_calls().filter(|call| call.may_elicit(server)).count();
        let servers = elicitations.tally(calls_to, refused);
        self.elicitations = elicitations;
        let allowed = self.calls_mut().filter(|call| servers.iter().any(|server| call.may_elicit(server)));
        if hook.event() == "Elicitation" {
            allowed.for_each(Call::run);
        } else if refused {
            // That is another agent's hook, which must not change `blocked_on`.
            allowed.for_each(|call| call.presume_answered(Doubt::Passed));
        }
    }

    /// A dialog is in the way of the input box and of later dialogs, so what happens there shows it answered.
    /// The hook is about `agent`, which had `dialogs` open before it.
    fn infer_answers(&mut self, hook: Envelope, agent: Option<&str>, dialogs: &BTreeSet<u64>) {
        let told: Vec<_> = self.subagents.calls.values().filter_map(Calls::lone_quick_call).collect();
        // Most releases without `prompt_id` refuse a background agent's request by themselves, with no dialog.
        let by_a_human = hook.prompt_id().is_some() || matches!(hook.event(), "PostToolUse" | "PostToolUseFailure");
        let in_its_turn =
            agent.is_some_and(|agent| self.subagents.is_in_background(agent)) || self.release.keeps_dialogs_in_order();
        let answered = (dialogs - &self.dialogs_of(agent)).pop_last().filter(|_| by_a_human && in_its_turn);
        // The requests of one agent race each other, so their order proves nothing.
        let untold = |rank| !dialogs.contains(&rank) && !told.contains(&rank);
        let (gone, elicited) = (self.host.gone, self.rank_of_answered_question(hook));
        let outranked = |call: &&mut Call| gone || (Some(call.rank) < answered && untold(call.rank));
        self.calls_mut().filter(outranked).for_each(|call| call.presume_answered(Doubt::Outranked));
        // A hook's answer to a server's question fires nothing, so only a host's can be out of turn.
        let why = if self.host.present { Doubt::Outranked } else { Doubt::Passed };
        let in_the_way = |call: &&mut Call| Some(call.rank) < elicited && !told.contains(&call.rank);
        self.calls_mut().filter(in_the_way).for_each(|call| call.presume_answered(why));
        if agent.is_none() && (hook.is_escape() || hook.is_typed()) {
            self.elicitations.forget_stranded();
        }
        let sign = self.keyboard.apply(hook, !dialogs.is_empty(), self.release).filter(|_| !self.host.present);
        if let Some(Sign { dialogs, why }) = sign {
            let mut open: Vec<_> = self.calls_mut().filter(|call| call.asking && !told.contains(&call.rank)).collect();
            open.sort_by_key(|call| call.rank);
            open.into_iter().take(dialogs).for_each(|call| call.presume_answered(why));
        }
    }

    /// Its hooks name no call, so it is taken to be as early as the first that may have raised it.
    fn rank_of_answered_question(&self, hook: Envelope) -> Option<u64> {
        let waited = hook.event() == "ElicitationResult" && self.release.keeps_elicitations_in_order();
        let server = hook.text("mcp_server_name").filter(|_| waited)?;
        self.open_calls().filter(|call| call.is_to(server)).map(|call| call.rank).min()
    }

    /// By rank.
    fn dialogs_of(&self, agent: Option<&str>) -> BTreeSet<u64> {
        let calls = agent.map_or(Some(&self.calls), |agent| self.subagents.calls.get(agent));
        calls.into_iter().flat_map(Calls::iter).filter(|call| call.may_be_asking()).map(|call| call.rank).collect()
    }

    fn forget_foreground(&mut self) {
        self.subagents.forget_foreground(self.calls.iter().any(Call::may_run_an_agent));
    }

    /// A turn starts or ends, so the main thread has no dialog open.
    fn reset(&mut self, activity: Activity) {
        (self.activity, self.failure, self.calls) = (activity, None, Calls::default());
        (self.turn_due, self.subagents.result_due) = (false, false);
        self.compacting = self.compacting.and(Some(false));
        self.elicitations.end_turn();
        self.drop_orphaned_questions(false);
    }

    /// A session starts or ends. Background work belongs to the process.
    fn switch(&mut self, activity: Activity, same_process: bool) {
        if !same_process {
            let Reducer { conversation, host, .. } = std::mem::take(self);
            (self.conversation, self.host.present) = (conversation, host.present);
        }
        self.forget_foreground();
        self.reset(activity);
    }

    fn drop_orphaned_questions(&mut self, stopped: bool) {
        let mut elicitations = std::mem::take(&mut self.elicitations);
        elicitations.keep_for(|server| self.calls_to(server), stopped);
        self.elicitations = elicitations;
    }

    fn calls_mut(&mut self) -> impl Iterator<Item = &mut Call> {
        once(&mut self.calls).chain(self.subagents.calls.values_mut()).flat_map(Calls::iter_mut)
    }

    fn open_calls(&self) -> impl Iterator<Item = &Call> {
        once(&self.calls).chain(self.subagents.calls.values()).flat_map(Calls::iter)
    }

    fn calls_to(&self, server: &str) -> usize {
        self.open_calls().filter(|call| call.is_to(server)).count()
    }

    fn next_rank(&self) -> u64 {
        self.open_calls().map(|call| call.rank.saturating_add(1)).max().unwrap_or_default()
    }

    fn is_of_this_turn(&self, hook: Envelope) -> bool {
        self.prompts.first().is_some_and(|id| hook.prompt_id() == Some(id))
    }

    fn unseen_prompt<'a>(&self, hook: Envelope<'a>) -> Option<&'a str> {
        hook.prompt_id().filter(|id| self.prompts.iter().all(|known| known != id))
    }

    fn note_prompt(&mut self, hook: Envelope) {
        if let Some(id) = self.unseen_prompt(hook) {
            self.prompts.insert(0, id.to_owned());
            self.prompts.truncate(PROMPTS_KEPT);
        }
    }

    /// Claude does not wait for these, so the next prompt can overtake them. An id never seen is of a newer turn.
    fn is_late(&self, hook: Envelope) -> bool {
        matches!(hook.event(), "Interrupt" | "StopFailure" | "Notification")
            && self.prompts.iter().skip(1).any(|earlier| Some(earlier.as_str()) == hook.prompt_id())
    }
}
