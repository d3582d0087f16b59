use crate::{State, calls::Calls, envelope::Envelope};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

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
    Other,
}

/// The reference reducer. Give it each hook envelope of one session, in order.
///
/// It serialises, so a hook command can keep it in a file between events.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reducer {
    activity: Activity,
    failure: Option<ApiFailure>,
    calls: Calls,
    /// Open MCP elicitations, by server. They belong to no call.
    elicitations: Vec<String>,
    subagents: BTreeMap<String, Calls>,
    /// The subagents that were still at work when the last turn stopped.
    background: BTreeSet<String>,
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
        let hook = Envelope(envelope);
        match hook.agent() {
            Some(agent) => self.apply_subagent(agent, hook),
            None => self.apply_main(hook),
        }
        self.state()
    }

    /// The overall state: `Blocked` when any agent has a dialog open, and
    /// `Active` while a background subagent works.
    pub fn state(&self) -> State {
        let asking = self.blocked_on() == BlockedOn::Human || self.subagents.values().any(Calls::asking);
        match self.activity {
            Activity::Ended => State::Ended,
            _ if asking => State::Blocked,
            Activity::Idle if self.background.is_empty() => State::Idle,
            Activity::Idle | Activity::Active => State::Active,
        }
    }

    /// The main thread's activity. A subagent's events never change it.
    pub fn activity(&self) -> Activity {
        self.activity
    }

    /// Whom the main thread waits for. A subagent's events never change it.
    pub fn blocked_on(&self) -> BlockedOn {
        if self.calls.asking() || !self.elicitations.is_empty() { BlockedOn::Human } else { BlockedOn::None }
    }

    /// The API error that ended the last turn, until the next one starts.
    pub fn failure(&self) -> Option<ApiFailure> {
        self.failure
    }

    fn apply_main(&mut self, hook: Envelope) {
        let server = || hook.text("mcp_server_name").unwrap_or_default().to_owned();
        match hook.event() {
            // Compaction can come in the middle of a turn.
            "SessionStart" if hook.text("source") == Some("compact") => {}
            "SessionStart" => *self = Reducer::default(),
            "SessionEnd" => *self = Reducer { activity: Activity::Ended, ..Reducer::default() },
            // A hook that Claude did not wait for can come after the session's end.
            _ if self.activity == Activity::Ended => {}
            "UserPromptSubmit" => {
                // A human can only type with no dialog open. A background result can come at any time.
                if !hook.text("prompt").is_some_and(|prompt| prompt.starts_with("<task-notification>")) {
                    self.subagents.clear();
                }
                self.reset(Activity::Active);
            }
            "Stop" => {
                self.reset(Activity::Idle);
                self.background = hook.background_subagents().map(str::to_owned).collect();
            }
            "Interrupt" => {
                // Foreground subagents end with the turn, and fire no SubagentStop.
                self.subagents.retain(|agent, _| self.background.contains(agent));
                self.reset(Activity::Idle);
            }
            "StopFailure" => {
                self.reset(Activity::Idle);
                let auth = hook.text("error") == Some("authentication_failed");
                self.failure = Some(if auth { ApiFailure::ProviderAuth } else { ApiFailure::Other });
            }
            // Automatic compaction is part of a turn; /compact is a turn of its own.
            "PreCompact" if hook.text("trigger") == Some("manual") => self.activity = Activity::Active,
            "PostCompact" if hook.text("trigger") == Some("manual") => self.activity = Activity::Idle,
            // A dialog can open with no PermissionRequest, and this is then the only sign of it.
            "Notification" if hook.text("notification_type") == Some("permission_prompt") => {
                if self.state() != State::Blocked {
                    self.subagents.values_mut().next().unwrap_or(&mut self.calls).ask_about_latest();
                }
            }
            "Elicitation" => self.elicitations.push(server()),
            "ElicitationResult" => self.elicitations.retain(|open| *open != server()),
            _ => {
                if self.calls.apply(hook) {
                    self.activity = Activity::Active;
                }
                // A subagent that its parent stops fires no SubagentStop.
                if let Some(agent) = hook.stopped_task() {
                    self.forget(agent);
                }
            }
        }
    }

    fn apply_subagent(&mut self, agent: &str, hook: Envelope) {
        if matches!(hook.event(), "SubagentStop" | "StopFailure") {
            return self.forget(agent);
        }
        let mut calls = self.subagents.remove(agent).unwrap_or_default();
        calls.apply(hook);
        if !calls.is_empty() {
            self.subagents.insert(agent.to_owned(), calls);
        }
    }

    fn forget(&mut self, agent: &str) {
        self.subagents.remove(agent);
        self.background.remove(agent);
    }

    /// A turn starts or ends, so the main thread has no dialog open.
    fn reset(&mut self, activity: Activity) {
        (self.activity, self.failure) = (activity, None);
        (self.calls, self.elicitations) = Default::default();
    }
}
