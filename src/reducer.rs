use crate::calls::{Call, Calls};
use crate::{State, elicitations::Elicitations, envelope::Envelope};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::iter::once;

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
    subagents: BTreeMap<String, Calls>,
    /// The subagents that outlast a turn.
    background: BTreeSet<String>,
    /// A background subagent has stopped. Its result will start a turn, unless a hook sends it back to work.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    result_due: bool,
    /// The ids of the latest prompts, newest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    prompts: Vec<String>,
}

impl Reducer {
    /// The events that [`apply`](Self::apply) acts on. Register those of them
    /// that your Claude Code version has.
    pub const EVENTS: &[&str] = &[
        "SessionStart",
        "SessionEnd",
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
        match hook.agent() {
            Some(agent) => self.apply_subagent(agent, hook),
            None => self.apply_main(hook),
        }
        if self.open_calls().count() < calls {
            self.drop_orphaned_questions();
        }
        self.state()
    }

    /// The overall state: `Blocked` when any agent has a dialog open, and
    /// `Active` while a background subagent works.
    pub fn state(&self) -> State {
        match self.activity {
            Activity::Ended => State::Ended,
            _ if self.open_calls().any(|call| call.asking) || self.elicitations.any() => State::Blocked,
            Activity::Idle if self.background.is_empty() && !self.result_due => State::Idle,
            Activity::Idle | Activity::Active => State::Active,
        }
    }

    /// The main thread's activity. A subagent's events never change it.
    pub fn activity(&self) -> Activity {
        self.activity
    }

    /// Whom the main thread waits for. A subagent's events never change it.
    pub fn blocked_on(&self) -> BlockedOn {
        let elicited = self.elicitations.any_of_main(|server| self.calls.iter().any(|call| call.is_to(server)));
        if elicited || self.calls.iter().any(|call| call.asking) { BlockedOn::Human } else { BlockedOn::None }
    }

    /// The API error that ended the last turn, until the next one starts.
    pub fn failure(&self) -> Option<ApiFailure> {
        self.failure
    }

    fn apply_main(&mut self, hook: Envelope) {
        let (server, notification) = (hook.text("mcp_server_name").unwrap_or_default(), hook.text("notification_type"));
        match hook.event() {
            // Compaction can come in the middle of a turn.
            "SessionStart" if hook.text("source") == Some("compact") => {}
            // A kill fires no SessionEnd, and takes the background work with it.
            "SessionStart" => self.switch(Activity::Idle, self.activity == Activity::Ended),
            "SessionEnd" => self.switch(Activity::Ended, matches!(hook.text("reason"), Some("clear" | "resume"))),
            // A hook that Claude did not wait for can come after the session's end, or after the next prompt.
            _ if self.activity == Activity::Ended => {}
            "Interrupt" | "StopFailure" | "Notification" if self.is_of_earlier_prompt(hook) => {}
            "UserPromptSubmit" => {
                self.note_prompt(hook);
                self.background.retain(|agent| !hook.reports_end_of(agent));
                self.forget_foreground();
                self.reset(Activity::Active);
            }
            "Stop" => {
                if let Some(listed) = hook.background_subagents() {
                    let known = std::mem::replace(&mut self.background, listed.map(str::to_owned).collect());
                    self.subagents.retain(|agent, _| self.background.contains(agent) || !known.contains(agent));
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
            // Automatic compaction is part of a turn; /compact is a turn of its own.
            "PreCompact" if hook.text("trigger") == Some("manual") => self.activity = Activity::Active,
            "PostCompact" if hook.text("trigger") == Some("manual") => self.activity = Activity::Idle,
            // A dialog can open with no PermissionRequest, and this is then the only sign of it.
            "Notification" if notification == Some("permission_prompt") && self.state() != State::Blocked => {
                let agents = once(&mut self.calls).chain(self.subagents.values_mut());
                if let Some(call) = agents.flat_map(Calls::iter_mut).max_by_key(|call| call.rank) {
                    call.asking = true;
                }
            }
            // A turn that another hook halts has no Stop.
            "Notification" if notification == Some("idle_prompt") && self.open_calls().next().is_none() => {
                self.activity = Activity::Idle;
            }
            "Elicitation" => self.elicitations.open(server, self.calls_to(server) > 0),
            "ElicitationResult" => self.elicitations.answer(server),
            _ => {
                if self.calls.apply(hook, self.next_rank()) {
                    self.activity = Activity::Active;
                    // A queued prompt's turn can start with no UserPromptSubmit.
                    self.note_prompt(hook);
                    self.follow_tasks(hook);
                }
            }
        }
    }

    fn apply_subagent(&mut self, agent: &str, hook: Envelope) {
        if matches!(hook.event(), "SubagentStop" | "StopFailure") {
            self.result_due |= hook.background_subagents().is_some_and(|mut listed| listed.any(|id| id == agent));
            return self.forget(agent);
        }
        let rank = self.next_rank();
        if self.subagents.entry(agent.to_owned()).or_default().apply(hook, rank) {
            self.follow_tasks(hook);
        }
        self.subagents.retain(|_, calls| calls.iter().next().is_some());
    }

    /// Only `Stop` lists the background work, and a turn can end in other ways.
    fn follow_tasks(&mut self, hook: Envelope) {
        self.background.extend(hook.launched_agent().map(str::to_owned));
        // A subagent that its parent stops fires no SubagentStop.
        if let Some(agent) = hook.stopped_task() {
            self.forget(agent);
        }
    }

    fn forget(&mut self, agent: &str) {
        self.subagents.remove(agent);
        self.background.remove(agent);
    }

    /// Foreground subagents end with a turn that is cut short, and fire no `SubagentStop`. A background one's
    /// dialog stays open even at a prompt, which can come from a queue, a timer or another agent.
    fn forget_foreground(&mut self) {
        self.subagents.retain(|agent, _| self.background.contains(agent));
    }

    /// A turn starts or ends, so the main thread has no dialog open.
    fn reset(&mut self, activity: Activity) {
        (self.activity, self.failure, self.calls, self.result_due) = (activity, None, Calls::default(), false);
        self.elicitations.end_turn();
        self.drop_orphaned_questions();
    }

    /// A session starts or ends. Background work belongs to the process.
    fn switch(&mut self, activity: Activity, same_process: bool) {
        if !same_process {
            *self = Reducer::default();
        }
        self.forget_foreground();
        self.reset(activity);
    }

    fn drop_orphaned_questions(&mut self) {
        let mut elicitations = std::mem::take(&mut self.elicitations);
        elicitations.keep_for(|server| self.calls_to(server));
        self.elicitations = elicitations;
    }

    fn open_calls(&self) -> impl Iterator<Item = &Call> {
        once(&self.calls).chain(self.subagents.values()).flat_map(Calls::iter)
    }

    fn calls_to(&self, server: &str) -> usize {
        self.open_calls().filter(|call| call.is_to(server)).count()
    }

    fn next_rank(&self) -> u64 {
        self.open_calls().map(|call| call.rank.saturating_add(1)).max().unwrap_or_default()
    }

    fn note_prompt(&mut self, hook: Envelope) {
        if let Some(id) = hook.prompt_id().filter(|id| self.prompts.iter().all(|known| known != id)) {
            self.prompts.insert(0, id.to_owned());
            self.prompts.truncate(PROMPTS_KEPT);
        }
    }

    /// An id that was never seen is of a newer turn, not an earlier one.
    fn is_of_earlier_prompt(&self, hook: Envelope) -> bool {
        self.prompts.iter().skip(1).any(|earlier| Some(earlier.as_str()) == hook.prompt_id())
    }
}
